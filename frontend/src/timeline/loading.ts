import { useEffect, useState } from "react";
import type { Overview, Row } from "../api/timeline";
import { messageOf } from "../shared";
import type { Source } from "./source";

const PAGE = 100;
// Dragging the scroll bar passes many pages that nobody looks at.
const SCROLL_SETTLE_MS = 25;

export interface Loaded<Value> {
  value?: Value;
  error?: string;
}

/** The answer to the latest `load`. The one before stays until it arrives, so that nothing flickers. */
export function useLoaded<Value>(load: () => Promise<Value>): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  useEffect(() => {
    let latest = true;
    load().then(
      (value) => latest && setLoaded({ value }),
      (error: unknown) => latest && setLoaded({ error: messageOf(error) }),
    );
    return () => void (latest = false);
  }, [load]);
  return loaded;
}

/** Loads the rows of some points, a page at a time, and gives a way to look them up. */
export function useRows(source: Source, overview: Overview, points: number[]): (point: number) => Row | undefined {
  const [rows] = useState(() => new Map<string, Row>());
  const [asked] = useState(() => new WeakMap<Overview, Set<number>>());
  const [, setArrivals] = useState(0);
  const wanted = [...new Set(points.filter((point) => point >= 0).map((point) => Math.floor(point / PAGE)))].join();

  useEffect(() => {
    const pages = asked.get(overview) ?? new Set<number>();
    asked.set(overview, pages);
    const fetchPage = (page: number) => {
      pages.add(page);
      source.rows(page * PAGE, PAGE).then(
        (arrived) => {
          for (const row of arrived) rows.set(row.id, row);
          setArrivals((count) => count + 1);
        },
        () => pages.delete(page),
      );
    };
    const missing = (wanted ? wanted.split(",").map(Number) : []).filter((page) => !pages.has(page));
    const timer = setTimeout(() => missing.forEach(fetchPage), pages.size ? SCROLL_SETTLE_MS : 0);
    return () => clearTimeout(timer);
  }, [source, overview, wanted, asked, rows]);

  return (point) => rows.get(overview.ids[point] ?? "");
}

/** A value, once it has stopped changing. */
export function useSettled<Value>(value: Value, milliseconds: number): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
