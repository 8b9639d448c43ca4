import { useEffect, useRef, useState } from "react";
import type { Row, Shape } from "../api/timeline";
import { messageOf } from "../shared";
import { countOf } from "./layout";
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
export function useRows(source: Source, shape: Shape, points: number[]): (point: number) => Row | undefined {
  // Those of an earlier shape show until they are replaced, so that nothing flickers while a thread runs.
  const [rows] = useState(() => new Map<number, { row: Row; revision: number; total: number }>());
  const [asked] = useState(() => new WeakMap<Shape, { pages: Set<number>; revision: number }>());
  const revisions = useRef(0);
  const [, setArrivals] = useState(0);
  const wanted = [...new Set(points.filter((point) => point >= 0).map((point) => Math.floor(point / PAGE)))].join();

  useEffect(() => {
    if (!asked.has(shape)) asked.set(shape, { pages: new Set(), revision: ++revisions.current });
    const { pages, revision } = asked.get(shape)!;
    const fetchPage = (page: number) => {
      pages.add(page);
      source.rows(page * PAGE, PAGE).then(
        (arrived) => {
          for (const [index, row] of arrived.entries()) {
            const point = page * PAGE + index;
            if ((rows.get(point)?.revision ?? 0) <= revision) rows.set(point, { row, revision, total: countOf(shape) });
          }
          setArrivals((count) => count + 1);
        },
        () => pages.delete(page),
      );
    };
    const missing = (wanted ? wanted.split(",").map(Number) : []).filter((page) => !pages.has(page));
    const timer = setTimeout(() => missing.forEach(fetchPage), pages.size ? SCROLL_SETTLE_MS : 0);
    return () => clearTimeout(timer);
  }, [source, shape, wanted, asked, rows]);

  return (point) => {
    const found = rows.get(point);
    // With fewer points than before, the thread has been pruned, and its points have moved.
    return found && found.total <= countOf(shape) ? found.row : undefined;
  };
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
