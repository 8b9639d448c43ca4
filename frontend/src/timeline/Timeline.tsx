import { FoldVertical, GitBranch } from "lucide-react";
import { useCallback, useMemo, useRef, useState } from "react";
import type { Overview } from "../api/timeline";
import { t } from "../shared";
import { Branches } from "./Branches";
import { IconButton, Problem } from "./controls";
import { foldLines, layTracks } from "./layout";
import { List } from "./List";
import { useLoaded, useRows, useSettled } from "./loading";
import { PointActions } from "./PointActions";
import type { Filter, Source } from "./source";
import { MARK_NAMES } from "./wording";
import "./timeline.css";

const TYPING_SETTLE_MS = 200;

interface Props {
  source: Source;
  overview: Overview;
  selected: number;
  onSelect: (point: number) => void;
  /** Large type and no tools. */
  presenter?: boolean;
}

/** The branching timeline, as the app and the replay file both show it. */
export function Timeline({ source, overview, selected, onSelect, presenter = false }: Props) {
  const root = useRef<HTMLDivElement>(null);
  const [typed, setTyped] = useState("");
  const [filter, setFilter] = useState<Filter>("");
  const [folding, setFolding] = useState(true);
  const [opened, setOpened] = useState<number[]>([]);
  const [listingBranches, setListingBranches] = useState(false);

  const text = useSettled(typed.trim(), TYPING_SETTLE_MS);
  const searching = !presenter && Boolean(text || filter);
  const found = useLoaded(
    useCallback(async () => (searching ? source.find(text, filter) : undefined), [source, searching, text, filter]),
  );
  const matches = searching ? found.value : undefined;

  const tracks = useMemo(() => layTracks(overview), [overview]);
  // Apart from the folds, so that a click in a long unfolded list does not build it again.
  const unfolded = useMemo(() => {
    const points =
      matches?.filter((point) => point < overview.ids.length) ?? (folding ? undefined : [...overview.ids.keys()]);
    return points?.map((point) => ({ point, count: 1 }));
  }, [overview, matches, folding]);
  const lines = useMemo(
    () => unfolded ?? foldLines(overview, tracks, [...opened, selected]),
    [unfolded, overview, tracks, opened, selected],
  );

  const rowAt = useRows(source, overview, source.actions ? [selected] : []);
  const focusList = () => requestAnimationFrame(() => root.current?.querySelector<HTMLElement>(".tl-list")?.focus());

  function body() {
    if (listingBranches && !presenter) {
      const show = (point: number) => {
        setListingBranches(false);
        onSelect(point);
        focusList();
      };
      return <Branches source={source} overview={overview} onSelect={show} />;
    }
    if (found.error) return <Problem>{found.error}</Problem>;
    if (lines.length === 0)
      return <p className="tl-empty">{t("No point matches. Try other words, or another filter.")}</p>;
    return (
      <>
        <List
          {...{ source, overview, tracks, lines, folding, selected, presenter, onSelect }}
          filtered={matches !== undefined}
          onUnfold={(point) => setOpened([...opened, point])}
        />
        {source.actions && !presenter && (
          <PointActions key={selected} row={rowAt(selected)} actions={source.actions} onDone={focusList} />
        )}
      </>
    );
  }

  return (
    <div ref={root} className="tl tl-timeline" data-presenter={presenter}>
      {!presenter && (
        <div className="tl-bar">
          <input
            className="bl-input tl-search"
            type="search"
            aria-label={t("Search the timeline")}
            placeholder={t("Search the timeline")}
            value={typed}
            onFocus={() => setListingBranches(false)}
            onChange={(event) => setTyped(event.target.value)}
          />
          <span className="tl-hint" role="status">
            {matches && t("{n} found", { n: matches.length })}
          </span>
          <select
            className="bl-input"
            aria-label={t("Show only")}
            value={filter}
            onFocus={() => setListingBranches(false)}
            onChange={(event) => setFilter(event.target.value as Filter)}
          >
            <option value="">{t("All points")}</option>
            {Object.entries(MARK_NAMES).map(([mark, name]) => (
              <option key={mark} value={mark}>
                {t(name)}
              </option>
            ))}
            <option value="pinned">{t("Named or pinned")}</option>
          </select>
          <IconButton
            icon={FoldVertical}
            label={t("Fold routine steps")}
            aria-pressed={folding}
            onClick={() => {
              setFolding(!folding);
              setOpened([]);
            }}
          />
          <IconButton
            icon={GitBranch}
            label={t("Branches: {n}", { n: overview.branches.length })}
            aria-pressed={listingBranches}
            onClick={() => setListingBranches(!listingBranches)}
          >
            {overview.branches.length}
          </IconButton>
        </div>
      )}
      {body()}
    </div>
  );
}
