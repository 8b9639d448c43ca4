import { ChevronLeft, ChevronRight, Pause, Play } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import type { Recording } from "../api/timeline";
import { t } from "../shared";
import { IconButton } from "../timeline/controls";
import { isRoutine, pointsOf } from "../timeline/layout";
import { useStory } from "../timeline/story";
import { titleOf } from "../timeline/wording";

const BEAT_MS = 1500;

interface Props {
  recording: Recording;
  point: number;
  onSelect: (point: number) => void;
}

/** Steps along one branch, passing over routine points. */
export function Player({ recording: { shape, frames }, point, onSelect }: Props) {
  const story = useStory(shape, point);
  const stops = useMemo(
    () => pointsOf(story).filter((at) => !isRoutine(shape, at) || at === point || at === story.at(story.length - 1)),
    [shape, story, point],
  );
  const position = stops.indexOf(point);
  const [previous, next] = [stops[position - 1], stops[position + 1]];
  const [playing, setPlaying] = useState(false);
  if (playing && next === undefined) setPlaying(false);

  useEffect(() => {
    const timer = playing && next !== undefined ? setTimeout(() => onSelect(next), BEAT_MS) : undefined;
    return () => clearTimeout(timer);
  }, [playing, next, onSelect]);

  const toggle = () => {
    if (next === undefined) onSelect(stops[0]!);
    setPlaying(!playing);
  };
  const title = titleOf(frames[point]!.row);
  return (
    <div className="rp-player">
      <button type="button" className="bl-button bl-primary" onClick={toggle}>
        {playing ? <Pause size={15} aria-hidden /> : <Play size={15} aria-hidden />}
        {playing ? t("Stop playing") : t("Play")}
      </button>
      <IconButton
        icon={ChevronLeft}
        label={t("Step back")}
        aria-disabled={previous === undefined}
        onClick={() => onSelect(previous ?? point)}
      />
      <IconButton
        icon={ChevronRight}
        label={t("Step forward")}
        aria-disabled={next === undefined}
        onClick={() => onSelect(next ?? point)}
      />
      <input
        type="range"
        aria-label={t("Point on this branch")}
        aria-valuetext={title}
        max={stops.length - 1}
        value={position}
        onChange={(event) => onSelect(stops[Number(event.target.value)]!)}
      />
      <span className="tl-label">{title}</span>
    </div>
  );
}
