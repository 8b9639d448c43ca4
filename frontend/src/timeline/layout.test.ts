import { expect, test } from "vitest";
import type { Overview } from "../api/timeline";
import { branchThrough, foldLines, layTracks, lineage, lineOf } from "./layout";

function overviewOf(parents: number[], branch_of: number[], routine = parents.map(() => 0)): Overview {
  const branches = [...new Set(branch_of)].map((branch) => {
    const name = String(branch);
    return { id: name, name, head: branch_of.lastIndexOf(branch), current: branch === 0, pinned: false };
  });
  return { ids: parents.map((_, point) => String(point)), parents, branch_of, routine, branches };
}

// Two forks leave point 1, and a third leaves the second fork after the others have ended.
const FORKED = overviewOf([-1, 0, 1, 1, 1, 4, 5], [0, 0, 0, 1, 2, 2, 3]);

test("branches that overlap have their own lanes, and a lane is used again once it is free", () => {
  expect([...layTracks(FORKED).values()].map((track) => track.lane)).toEqual([0, 1, 2, 0]);
});

test("the selection stays on the branch being followed while it lies in that branch's past", () => {
  expect(lineage(FORKED, 6)).toEqual([0, 1, 4, 5, 6]);
  expect([1, 4, 2, 3].map((point) => branchThrough(FORKED, point, 3))).toEqual([3, 3, 0, 1]);
});

test("routine points fold, but not a branch's ends, a fork's origin or the run that is selected", () => {
  const parents = [-1, 0, 1, 2, 3, 4, 5, 3];
  const overview = overviewOf(parents, [0, 0, 0, 0, 0, 0, 0, 1], Array(8).fill(1));
  const counts = (opened: number[]) => foldLines(overview, layTracks(overview), opened).map((line) => line.count);
  expect(counts([])).toEqual([1, 2, 1, 2, 1, 1]);
  expect(counts([5])).toEqual([1, 2, 1, 1, 1, 1, 1]);
});

test("a point is found in its fold, and not where it was filtered out", () => {
  const lines = [
    { point: 0, count: 1 },
    { point: 1, count: 3 },
    { point: 6, count: 1 },
  ];
  expect([0, 1, 3, 4, 6, 7, -1].map((point) => lineOf(lines, point))).toEqual([0, 1, 1, -1, 2, -1, -1]);
});
