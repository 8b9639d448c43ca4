import { useMemo } from "react";

import { boxesOf, cardNodes, lineEdges, useUnchanged } from "../../graph/elements";
import { lightsOf, type Progress } from "../../graph/lights";
import type { Marks } from "../../graph/NodeCard";
import { useEditorState } from "../state/context";
import type { Problem } from "../state/server";

function problemCounts(problems: Problem[]): Map<string, Marks> {
  const counts = new Map<string, Marks>();
  for (const { path, severity } of problems.filter((problem) => problem.path[0] === "nodes")) {
    const [marks, count] = [counts.get(String(path[1])) ?? {}, severity === "error" ? "errors" : "warnings"] as const;
    counts.set(String(path[1]), { ...marks, [count]: (marks[count] ?? 0) + 1 });
  }
  return counts;
}

/** The canvas's nodes and edges. `aimedAt` is the edge under a node that is being dragged in. */
export function useElements(progress: Progress | null, aimedAt: string | undefined) {
  const outline = useEditorState((state) => state.outline);
  const positions = useEditorState((state) => state.positions);
  const selection = useEditorState((state) => state.selection);
  const problems = useEditorState((state) => state.draft.problems);
  const boxes = useMemo(() => boxesOf(outline, positions, "down"), [outline, positions]);
  const lines = useMemo(() => lineEdges(outline, boxes, "down"), [outline, boxes]);

  const nodes = useMemo(() => {
    const [counts, lights] = [problemCounts(problems), lightsOf(progress ?? { active: [] })];
    const cards = cardNodes(outline, boxes, "down", (name) => ({ ...counts.get(name), light: lights.get(name) }));
    return cards.map((card) => ({ ...card, zIndex: 2, selected: selection.nodes.includes(card.id) }));
  }, [outline, boxes, problems, progress, selection]);

  // Edges share their ends, so only the selected one can be taken by an end.
  const edges = useMemo(
    () =>
      lines.map((line) => {
        const selected = selection.edges.includes(line.id);
        const className = line.id === aimedAt ? "aimed-at" : undefined;
        return { ...line, selected, className, reconnectable: selected, zIndex: selected ? 1 : 0 };
      }),
    [lines, selection, aimedAt],
  );
  return { nodes: useUnchanged(nodes), edges: useUnchanged(edges) };
}
