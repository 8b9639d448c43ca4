/** The selected point, shared within the page so that the state panel follows a click without waiting for Python. */
import { useCallback, useEffect, useState, useSyncExternalStore } from "react";

// Holding an arrow key must not queue a rerun of the page for every point passed.
const RERUN_SETTLE_MS = 60;

const selections = new Map<string, string>();
const listeners = new Set<() => void>();

function publish(thread: string, id: string | undefined): void {
  if (id) selections.set(thread, id);
  else selections.delete(thread);
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** What a timeline on this page has selected, if there is one. */
export function useSharedSelection(thread: string): string | undefined {
  return useSyncExternalStore(subscribe, () => selections.get(thread));
}

export interface Pick {
  /** Null for the present. */
  at: string | null;
  serial: number;
}

/**
 * The page's choice, except while it has yet to acknowledge a newer pick: answers to earlier picks would make the
 * highlight jump back. `now` is the id of the present.
 */
export function useSelection(
  page: { thread: string; at: string | null; acknowledged: number },
  now: string,
  send: (pick: Pick) => void,
) {
  const [pick, setPick] = useState<Pick>();
  const selected = (pick && pick.serial > page.acknowledged ? pick.at : page.at) ?? now;

  useEffect(() => {
    const timer = pick && setTimeout(() => send(pick), RERUN_SETTLE_MS);
    return () => clearTimeout(timer);
  }, [pick, send]);
  useEffect(() => {
    publish(page.thread, selected);
    return () => publish(page.thread, undefined);
  }, [page.thread, selected]);

  const select = useCallback(
    (at: string | null) => setPick((last) => ({ at, serial: Math.max(Date.now(), (last?.serial ?? 0) + 1) })),
    [],
  );
  return [selected, select] as const;
}
