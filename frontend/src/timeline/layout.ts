/** Where things go: a lane for each branch, and a line of the list for each point or fold. */

import type { Overview } from "../api/timeline";

/** A branch as it is drawn: it leaves the point `from` and runs down its lane from `first` to `last`. */
export interface Track {
  branch: number;
  lane: number;
  from: number;
  first: number;
  last: number;
}

/** One line of the list: `count` consecutive points from `point`, which is a fold when there are several. */
export interface Line {
  point: number;
  count: number;
}

const top = (track: Track) => (track.from < 0 ? track.first : track.from);

/** By branch. A lane is used again once its branch has ended, which keeps a long thread narrow. */
export function layTracks({ parents, branch_of }: Overview): Map<number, Track> {
  const tracks = new Map<number, Track>();
  branch_of.forEach((branch, point) => {
    const track = tracks.get(branch);
    if (track) track.last = point;
    else tracks.set(branch, { branch, lane: 0, from: parents[point] ?? -1, first: point, last: point });
  });
  const busyUntil: number[] = [];
  for (const track of [...tracks.values()].sort((a, b) => top(a) - top(b))) {
    const free = busyUntil.findIndex((end) => end < top(track));
    track.lane = free < 0 ? busyUntil.length : free;
    busyUntil[track.lane] = track.last;
  }
  return tracks;
}

/** Every point, with runs of routine ones folded, except the runs that hold a point of `opened`. */
export function foldLines(overview: Overview, tracks: Map<number, Track>, opened: number[]): Line[] {
  const { routine, branch_of } = overview;
  const landmarks = new Set([...tracks.values()].flatMap((track) => [track.from, track.first, track.last]));
  const foldable = (point: number) => routine[point] === 1 && !landmarks.has(point);
  const lines: Line[] = [];
  for (let point = 0, end = 1; point < routine.length; point = end++) {
    while (foldable(point) && foldable(end) && branch_of[end] === branch_of[point]) end++;
    if (opened.some((open) => open >= point && open < end)) {
      for (let inside = point; inside < end; inside++) lines.push({ point: inside, count: 1 });
    } else {
      lines.push({ point, count: end - point });
    }
  }
  return lines;
}

/** The position of the line that holds a point, or -1 when the point is filtered out. */
export function lineOf(lines: Line[], point: number): number {
  let [low, high] = [0, lines.length - 1];
  while (low <= high) {
    const middle = (low + high) >> 1;
    const line = lines[middle]!;
    if (point < line.point) high = middle - 1;
    else if (point >= line.point + line.count) low = middle + 1;
    else return middle;
  }
  return -1;
}

/** From the start of the thread to a point. */
export function lineage({ parents }: Overview, point: number): number[] {
  const line: number[] = [];
  for (let at = point; at >= 0; at = parents[at] ?? -1) line.push(at);
  return line.reverse();
}

/** The branch to follow from a point: the preferred one if the point is in its past, else the point's own. */
export function branchThrough(overview: Overview, point: number, preferred: number): number {
  let at = overview.branches[preferred]?.head ?? -1;
  // A parent always comes before its child.
  while (at > point) at = overview.parents[at] ?? -1;
  return at === point ? preferred : (overview.branch_of[point] ?? preferred);
}

export const currentBranch = (overview: Overview) => overview.branches.findIndex((branch) => branch.current);
