/**
 * A page's selection lives in its address, and the page alone writes it there. Streamlit reads the address on Back and
 * Forward, and writes it only when it turns to another page.
 */
import { useCallback, useEffect, useRef, useState } from "react";

export type Query = Record<string, string | null | undefined>;
/** "scrub" is a push, except that a quick run of them makes one entry in the history. */
export type Move = "push" | "replace" | "scrub";

const SCRUB_MS = 250;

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

export function useAddress(path: string): [search: string, move: (query: Query, how?: Move) => void] {
  const [search, setSearch] = useState(location.search);
  const scrub = useRef<{ last: number; timer?: number }>({ last: -Infinity });
  // For a moment after the address has gone to another page, this one is still mounted.
  const isHere = useCallback(() => location.pathname.replace(/\/$/, "") === path, [path]);

  useEffect(() => {
    const follow = () => {
      clearTimeout(scrub.current.timer);
      scrub.current = { last: -Infinity };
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
      const next = searchOf(query);
      const write = (method: "pushState" | "replaceState") =>
        isHere() && next !== location.search && history[method]({}, "", path + next);
      const goesOn = how === "scrub" && Date.now() - scrub.current.last < SCRUB_MS;
      clearTimeout(scrub.current.timer);
      scrub.current = { last: how === "scrub" ? Date.now() : -Infinity };
      setSearch(next);
      // Browsers limit how often the history may be written, which a held arrow key would exceed.
      if (goesOn) scrub.current.timer = window.setTimeout(() => write("replaceState"), SCRUB_MS);
      else write(how === "replace" ? "replaceState" : "pushState");
    },
    [path, isHere],
  );
  return [search, move];
}
