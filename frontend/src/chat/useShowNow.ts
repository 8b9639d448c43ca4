import { useEffect, useState } from "react";
import type { ShownThread } from "./types";

const RETRY_MS = 3000;

/**
 * Asks the page to turn to a thread as it is now, and keeps asking until the page has moved.
 * Streamlit can lose the request to a rerun that follows it closely, which also carries the old address.
 */
export function useShowNow(flow: string, thread: ShownThread | null, trigger: (name: string, value: unknown) => void) {
  const shown = thread ? `${thread.id} ${thread.current ? "now" : thread.checkpoint}` : flow;
  const [asked, setAsked] = useState<{ thread: string; from: string } | null>(null);
  const wanted = asked?.from === shown && shown !== `${asked.thread} now` ? asked.thread : null;
  if (asked && wanted === null) setAsked(null);

  useEffect(() => {
    if (wanted === null) return;
    const timer = setInterval(() => trigger("open", wanted), RETRY_MS);
    return () => clearInterval(timer);
  }, [wanted, trigger]);

  return {
    showNow: (id: string) => {
      setAsked({ thread: id, from: shown });
      trigger("open", id);
    },
    redraw: () => (wanted === null ? trigger("redraw", Date.now()) : trigger("open", wanted)),
  };
}
