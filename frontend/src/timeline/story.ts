import { useMemo, useState } from "react";
import type { Overview } from "../api/timeline";
import { branchThrough, currentBranch, lineage } from "./layout";

/** The points of the branch being followed, start to end. Going back past a fork and forward again stays on it. */
export function useStory(overview: Overview, selected: number): number[] {
  const [followed, setFollowed] = useState(currentBranch(overview));
  const branch = useMemo(() => branchThrough(overview, selected, followed), [overview, selected, followed]);
  if (branch !== followed) setFollowed(branch);
  return useMemo(() => lineage(overview, overview.branches[branch]?.head ?? -1), [overview, branch]);
}
