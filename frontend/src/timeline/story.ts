import { useMemo, useState } from "react";
import type { Shape } from "../api/timeline";
import { branchThrough, currentBranch, storyTo, type Story } from "./layout";

/** The points of the branch being followed, start to end. Going back past a fork and forward again stays on it. */
export function useStory(shape: Shape, selected: number): Story {
  const [followed, setFollowed] = useState(currentBranch(shape));
  const branch = useMemo(() => branchThrough(shape, selected, followed), [shape, selected, followed]);
  if (branch !== followed) setFollowed(branch);
  return useMemo(() => storyTo(shape, shape.branches[branch]?.head ?? -1), [shape, branch]);
}
