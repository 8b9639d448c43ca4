/**
 * A page's selection lives in its address, and the page alone writes it there. Streamlit reads the address on Back and
 * Forward, and writes it only when it turns to another page.
 */
import { useCallback, useEffect, useRef, useState } from "react";

export type Query = Record<string, string | null | undefined>;
/** "scrub" is a push, except that a quick run of them makes one entry in the history. */
export type Move = "push" | "replace" | "scrub";

const SCRUB_MS = 250;
// Writing the history takes most of a frame, which the click's own result needs first.
const AFTER_CLICK_MS = 80;

export function searchOf(query: Query): string {
  const search = String(
    new URLSearchParams(Object.entries(query).filter((pair): pair is [string, string] => !!pair[1])),
  );
  return search && `?${search}`;
}

/** Turns to another page of the app without loading it afresh: Streamlit follows as it does after Forward. */
export function visit(address: string): void {
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** A run of scrubs. `owed` is the search that the address has yet to get. */
interface Scrub {
  last: number;
  hasEntry: boolean;
  owed?: string;
  timer?: number;
}

const noScrub = (): Scrub => ({ last: -Infinity, hasEntry: false });

export function useAddress(path: string): [search: string, move: (query: Query, how?: Move) => void] {
  const [search, setSearch] = useState(location.search);
  const scrub = useRef(noScrub());
  // For a moment after the address has gone to another page, this one is still mounted.
  const isHere = useCallback(() => location.pathname.replace(/\/$/, "") === path, [path]);

  useEffect(() => {
    const follow = () => {
      clearTimeout(scrub.current.timer);
      scrub.current = noScrub();
      if (isHere()) setSearch(location.search);
    };
    // The address may have moved since the first render.
    follow();
    addEventListener("popstate", follow);
    return () => {
      removeEventListener("popstate", follow);
      clearTimeout(scrub.current.timer);
    };
  }, [isHere]);

  const move = useCallback(
    (query: Query, how: Move = "push") => {
      const write = (wanted: string, replace: boolean) => {
        if (!isHere() || wanted === location.search) return;
        history[replace ? "replaceState" : "pushState"]({}, "", path + wanted);
      };
      const catchUp = () => {
        const { owed, hasEntry, last, timer } = scrub.current;
        clearTimeout(timer);
        if (owed === undefined) return;
        write(owed, hasEntry);
        scrub.current = { last, hasEntry: true };
      };
      const next = searchOf(query);
      // Browsers limit how often the history may be written, which a held arrow key would exceed.
      const goesOn = how === "scrub" && Date.now() - scrub.current.last < SCRUB_MS;
      setSearch(next);
      if (!goesOn) {
        catchUp();
        scrub.current = noScrub();
      }
      if (how !== "scrub") return write(next, how === "replace");
      clearTimeout(scrub.current.timer);
      const timer = window.setTimeout(catchUp, goesOn ? SCRUB_MS : AFTER_CLICK_MS);
      scrub.current = { ...scrub.current, last: Date.now(), owed: next, timer };
    },
    [path, isHere],
  );
  return [search, move];
}
