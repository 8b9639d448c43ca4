import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";

/** Runs one request at a time, and keeps the reason when it is refused. */
export function useRequest() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  const inFlight = useRef(false);

  async function attempt(request: () => Promise<unknown>): Promise<boolean> {
    if (inFlight.current) return false;
    inFlight.current = true;
    setBusy(true);
    setError("");
    try {
      await request();
      return true;
    } catch (refusal) {
      setError((refusal as Error).message);
      return false;
    } finally {
      inFlight.current = false;
      setBusy(false);
    }
  }
  return { busy, error, setError, attempt };
}

/** Calls `ask` now and then `delay` ms after each answer, afresh whenever `subject` changes. A hidden tab rests. */
export function usePolling(subject: string | null, delay: number, ask: (signal: AbortSignal) => Promise<void>): void {
  const askNow = useEffectEvent(ask);
  useEffect(() => {
    if (subject === null) return;
    const stopped = new AbortController();
    let timer: number | undefined;
    const round = async () => {
      // When the app is down Streamlit says so, and the next round may find it back.
      if (!document.hidden) await askNow(stopped.signal).catch(() => undefined);
      if (!stopped.signal.aborted) timer = window.setTimeout(round, delay);
    };
    void round();
    return () => {
      stopped.abort();
      clearTimeout(timer);
    };
  }, [subject, delay]);
}

const SETTLE_MS = 500;

/** False for a moment after `arrangement` changes, so that a click meant for one card cannot land on the next. */
export function useSettled(arrangement: string): boolean {
  const [settled, setSettled] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(arrangement), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [arrangement]);
  return settled === arrangement;
}

/** Keeps a scrolling box at its end as its content grows, unless the reader has scrolled up since `place` changed. */
export function useFollowEnd(place: string) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = box.current!;
    let following = true;
    let lastTop = 0;
    const follow = () => {
      if (following) element.scrollTop = element.scrollHeight;
    };
    const noteScroll = () => {
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 8;
      following = atEnd || (following && element.scrollTop >= lastTop);
      lastTop = element.scrollTop;
    };
    // What the reader has just unfolded must not scroll out of sight.
    const hold = ({ target }: Event) => {
      if ((target as Element).closest(".messages summary")) following = false;
    };
    const observer = new ResizeObserver(follow);
    observer.observe(element);
    observer.observe(element.firstElementChild!);
    element.addEventListener("scroll", noteScroll);
    element.addEventListener("click", hold);
    follow();
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", noteScroll);
      element.removeEventListener("click", hold);
    };
  }, [place]);
  return box;
}
