/** Where the Run page is: /run?flow=ID, or /run?thread=ID&at=CHECKPOINT, with `tab` and `present` beside either. */
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { useAddress, type Move, type Query } from "../shared/address";

export const TABS = ["graph", "state", "effects", "audit"] as const;
export type Tab = (typeof TABS)[number];

export interface Place {
  flow: string | null;
  thread: string | null;
  at: string | null;
  tab: Tab;
  presenter: boolean;
}

export type Go = (change: Partial<Place>, how?: Move) => void;

export const newThread = (flow: string | null) => ({ flow, thread: null, at: null });
export const nowOf = (thread: string) => ({ flow: null, thread, at: null });

export function placeOf(search: string): Place {
  const query = new URLSearchParams(search);
  const thread = query.get("thread") || null;
  return {
    flow: query.get("flow") || null,
    thread,
    at: (thread && query.get("at")) || null,
    tab: TABS.find((tab) => tab === query.get("tab")) ?? "graph",
    presenter: query.has("present"),
  };
}

function queryOf({ flow, thread, at, tab, presenter }: Place): Query {
  return { flow, thread, at, tab: tab === "graph" ? null : tab, present: presenter ? "1" : null };
}

// The navigation bar links to a bare /run, which leads back to where each user last was in this tab.
const lastPlaces = new Map<string, Pick<Place, "flow" | "thread">>();

/** `likelyFlow` is where a bare address leads the first time. */
export function usePlace(user: string, likelyFlow: string | null): [Place, Go] {
  const [search, move] = useAddress("/run");
  const named = useMemo(() => placeOf(search), [search]);
  const isBare = !named.flow && !named.thread;
  const place = useMemo(
    () => (isBare ? { ...named, ...(lastPlaces.get(user) ?? { flow: likelyFlow }) } : named),
    [named, isBare, user, likelyFlow],
  );

  useEffect(() => {
    if (!place.flow && !place.thread) return;
    lastPlaces.set(user, { flow: place.flow, thread: place.thread });
    if (isBare) move(queryOf(place), "replace");
  }, [user, place, isBare, move]);

  // An answer may come long after its click, and must build on the place as it is by then.
  const latest = useRef(place);
  useLayoutEffect(() => void (latest.current = place));
  const go: Go = useCallback(
    (change, how) => {
      latest.current = { ...latest.current, ...change };
      if (!latest.current.flow && !latest.current.thread) lastPlaces.delete(user);
      move(queryOf(latest.current), how);
    },
    [user, move],
  );
  return [place, go];
}
