/** Where things go: a lane for each branch, and the way from the start to a point. Nothing here walks every point. */

import type { Shape, Stretch } from "../api/timeline";

/** A branch as it is drawn: it leaves the point `from` and runs down its lane from `first` to `last`. */
export interface Track {
  branch: number;
  lane: number;
  from: number;
  first: number;
  last: number;
}

/** The points from the start of the thread to one of them. */
export interface Story {
  length: number;
  at(index: number): number | undefined;
  /** -1 for a point that is not in it. */
  indexOf(point: number): number;
}

export const countOf = (shape: Shape) => shape.routine.length;
export const isRoutine = (shape: Shape, point: number) => shape.routine[point] === "1";
export const currentBranch = (shape: Shape) => shape.branches.findIndex((branch) => branch.current);

/** The index of the last item whose key is at most `most`, or -1. The keys must rise. */
export function lastUpTo<Item>(items: Item[], key: (item: Item) => number, most: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]!) <= most) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const stretchAt = ({ stretches }: Shape, point: number): Stretch | undefined =>
  stretches[lastUpTo(stretches, (stretch) => stretch.first, point)];

export const branchOf = (shape: Shape, point: number) => stretchAt(shape, point)?.branch;

export function parentOf(shape: Shape, point: number): number {
  const stretch = stretchAt(shape, point);
  return stretch?.first === point ? stretch.parent : point - 1;
}

const top = (track: Track) => (track.from < 0 ? track.first : track.from);

/** By branch. A lane is used again once its branch has ended, which keeps a long thread narrow. */
export function layTracks(shape: Shape): Map<number, Track> {
  const tracks = new Map<number, Track>();
  shape.stretches.forEach(({ branch, first, parent }, index) => {
    const [track, last] = [tracks.get(branch), (shape.stretches[index + 1]?.first ?? countOf(shape)) - 1];
    if (track) track.last = last;
    else tracks.set(branch, { branch, lane: 0, from: parent, first, last });
  });
  const busyUntil: number[] = [];
  for (const track of [...tracks.values()].sort((a, b) => top(a) - top(b))) {
    const free = busyUntil.findIndex((end) => end < top(track));
    track.lane = free < 0 ? busyUntil.length : free;
    busyUntil[track.lane] = track.last;
  }
  return tracks;
}

export function storyTo(shape: Shape, end: number): Story {
  const parts: { first: number; last: number; index: number }[] = [];
  for (let last = end, stretch; (stretch = stretchAt(shape, last)); last = stretch.parent) {
    parts.push({ first: stretch.first, last, index: 0 });
  }
  let length = 0;
  for (const part of parts.reverse()) {
    part.index = length;
    length += part.last - part.first + 1;
  }
  return {
    length,
    at(index) {
      const part = parts[lastUpTo(parts, (each) => each.index, index)];
      return part && index < length ? part.first + index - part.index : undefined;
    },
    indexOf(point) {
      const part = parts[lastUpTo(parts, (each) => each.first, point)];
      return part && point <= part.last ? part.index + point - part.first : -1;
    },
  };
}

export const pointsOf = (story: Story) => Array.from({ length: story.length }, (_, index) => story.at(index)!);

/** A story point by point, for a replay file, which is short. */
export const lineage = (shape: Shape, point: number) => pointsOf(storyTo(shape, point));

/** The branch to follow from a point: the preferred one if the point is in its past, else the point's own. */
export function branchThrough(shape: Shape, point: number, preferred: number): number {
  const inPast = storyTo(shape, shape.branches[preferred]?.head ?? -1).indexOf(point) >= 0;
  return inPast ? preferred : (branchOf(shape, point) ?? preferred);
}
