import { useEffect, useId, useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import type { Shape } from "../api/timeline";
import { t } from "../shared";
import { Lanes, laneGeometry } from "./Lanes";
import { branchOf, currentBranch, isRoutine, type Track } from "./layout";
import { linesBetween, type Lines } from "./lines";
import { FoldLine, PointLine } from "./LineView";
import { useRows } from "./loading";
import type { Source } from "./source";
import { useStory } from "./story";

const OVERSCAN = 8;

interface Props {
  source: Source;
  shape: Shape;
  tracks: Map<number, Track>;
  lines: Lines;
  filtered: boolean;
  folding: boolean;
  selected: number;
  presenter: boolean;
  onSelect: (point: number) => void;
  onUnfold: (point: number) => void;
}

/** The lines of the timeline. Only those in view exist in the page. */
export function List({
  source,
  shape,
  tracks,
  lines,
  filtered,
  folding,
  selected,
  presenter,
  onSelect,
  onUnfold,
}: Props) {
  const lineHeight = presenter ? 46 : 28;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, height: 0 });
  // The keyboard can rest on a fold, which is no point to select.
  const [resting, setResting] = useState<{ on: number; selected: number }>();
  const cursor = lines.lineOf(resting?.selected === selected ? resting.on : selected);
  const now = shape.branches[currentBranch(shape)]?.head ?? -1;

  const story = useStory(shape, selected);

  const start = Math.max(0, Math.min(Math.floor(view.top / lineHeight), lines.length - 1) - OVERSCAN);
  const end = Math.min(lines.length, start + Math.ceil(view.height / lineHeight) + 2 * OVERSCAN);
  const shown = linesBetween(lines, start, end);
  const rowAt = useRows(
    source,
    shape,
    shown.filter((line) => line.count === 1).map((line) => line.point),
  );

  const measure = (box: HTMLElement) => setView({ top: box.scrollTop, height: box.clientHeight });
  useEffect(() => {
    const box = scroller.current!;
    const observer = new ResizeObserver(() => measure(box));
    observer.observe(box);
    return () => observer.disconnect();
  }, []);

  const cursorPoint = lines.at(cursor)?.point;
  const reveal = useRef(cursor);
  useLayoutEffect(() => void (reveal.current = cursor));
  // Not when only the cursor's position changes: opening a fold above it must leave the view where it is.
  useLayoutEffect(() => {
    const [box, top] = [scroller.current!, Math.max(reveal.current, 0) * lineHeight];
    const margin = box.clientHeight > 4 * lineHeight ? lineHeight : 0;
    box.scrollTop = Math.max(Math.min(box.scrollTop, top - margin), top + lineHeight + margin - box.clientHeight);
    measure(box);
  }, [cursorPoint, filtered, folding, lineHeight, view.height]);

  function moveTo(position: number) {
    const line = lines.at(Math.max(0, Math.min(position, lines.length - 1)));
    setResting(line && line.count > 1 ? { on: line.point, selected } : undefined);
    if (line?.count === 1) onSelect(line.point);
  }

  function scrub(direction: 1 | -1) {
    for (let at = story.indexOf(selected) + direction; at >= 0 && at < story.length; at += direction) {
      const position = lines.lineOf(story.at(at)!);
      if (lines.at(position)?.count === 1) return moveTo(position);
    }
  }

  const activate = (position: number) =>
    (lines.at(position)?.count ?? 1) > 1 ? onUnfold(lines.at(position)!.point) : moveTo(position);

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.max(1, Math.floor(view.height / lineHeight) - 1);
    const handle = {
      ArrowUp: () => moveTo(cursor - 1),
      ArrowDown: () => moveTo(cursor + 1),
      ArrowLeft: () => scrub(-1),
      ArrowRight: () => scrub(1),
      PageUp: () => moveTo(cursor - page),
      PageDown: () => moveTo(cursor + page),
      Home: () => moveTo(0),
      End: () => moveTo(lines.length - 1),
      Enter: () => activate(cursor),
      " ": () => activate(cursor),
      Escape: () => onSelect(now),
    }[event.key];
    if (!handle || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    handle();
  }

  const indent = laneGeometry(tracks).width;
  const ending = (point: number) => {
    const index = branchOf(shape, point)!;
    const own = shape.branches[index];
    return own?.head === point && shape.branches.length > 1 ? { branch: own, index } : undefined;
  };

  return (
    <div
      ref={scroller}
      className="tl-list"
      role="listbox"
      tabIndex={0}
      aria-label={t("Timeline")}
      aria-activedescendant={cursor >= start && cursor < end ? `${id}-${cursor}` : undefined}
      onScroll={(event) => measure(event.currentTarget)}
      onKeyDown={onKeyDown}
    >
      <div className="tl-lines" style={{ height: lines.length * lineHeight }}>
        {shown.map(({ point, count }, offset) => (
          <div
            key={point}
            id={`${id}-${start + offset}`}
            className="tl-line"
            role="option"
            aria-selected={point === selected}
            aria-posinset={start + offset + 1}
            aria-setsize={lines.length}
            data-cursor={start + offset === cursor}
            data-quiet={isRoutine(shape, point) || story.indexOf(point) < 0}
            style={{ top: (start + offset) * lineHeight, height: lineHeight, paddingLeft: indent }}
            onClick={() => activate(start + offset)}
          >
            {count > 1 ? (
              <FoldLine count={count} />
            ) : (
              <PointLine row={rowAt(point)} ends={ending(point)} presenter={presenter} />
            )}
          </div>
        ))}
        <Lanes {...{ shape, tracks, lines, start, end, lineHeight, selected }} joined={!filtered} />
      </div>
    </div>
  );
}
