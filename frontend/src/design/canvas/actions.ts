/** What the canvas, its palette and its shortcuts do, as edits. */
import { freeSpot, type Point, type Positions, sizeOf } from "../../graph/layout";
import { edgesById, END, isTerminal, type OutlineEdge, START } from "../../graph/outline";
import { t } from "../../shared";
import { type Edit, freeName, type Mapping, namesOf } from "../state/data";
import type { Editor, State } from "../state/editor";

const ROW = sizeOf("", "down").height + 52;

function edgeName({ source, target, kind, route }: OutlineEdge) {
  return { source, target, kind, route };
}

export function selectedEdges({ outline, selection }: State): OutlineEdge[] {
  const edges = edgesById(outline.edges);
  return selection.edges.flatMap((id) => edges.get(id) ?? []);
}

/** Names that are in use, or will be once the waiting edits are made. */
function takenNames(editor: Editor): string[] {
  const coming = editor.waitingEdits.map((edit) =>
    edit.do === "add" ? edit.name : edit.do === "duplicate" ? edit.new_name : "",
  );
  return [...namesOf(editor.state.data, "node"), ...coming];
}

/** A row's room under `edge`'s source, made by pushing down what lies below it. */
function withRoomOn(edge: OutlineEdge, name: string, dropped: Point, positions: Positions): Positions {
  const [source, target] = [positions.get(edge.source)!, positions.get(edge.target)!];
  if (target.y <= source.y) return new Map([...positions, [name, freeSpot(dropped, positions)]]);
  const y = Math.max(dropped.y, source.y + ROW - (edge.source === START ? 28 : 0));
  const push = Math.max(0, y + ROW - target.y);
  const pushed = new Map(
    [...positions].map(([other, at]) => [other, at.y > source.y ? { ...at, y: at.y + push } : at]),
  );
  const x = target.x + (sizeOf(edge.target, "down").width - sizeOf(name, "down").width) / 2;
  return pushed.set(name, freeSpot({ x, y }, pushed));
}

/** A new node leads to the end, so the end keeps below it. */
function withEndUnder(name: string, positions: Positions): Positions {
  const end = positions.get(END)!;
  return new Map([...positions, [END, { ...end, y: Math.max(end.y, positions.get(name)!.y + ROW) }]]);
}

/** With `onto`, the new node goes between the two ends of that edge. */
export function addNode(editor: Editor, starter: Mapping, at: Point, onto?: OutlineEdge): void {
  const name = freeName(String(starter.type), takenNames(editor));
  const edits: Edit[] = [{ do: "add", kind: "node", name, value: starter }];
  if (onto) edits.push({ do: "reconnect", ...edgeName(onto), new_target: name });
  if (onto && onto.target !== END) edits.push({ do: "connect", source: name, target: onto.target });
  editor.apply(edits, {
    also: ({ positions }) => ({
      ...editor.selecting({ nodes: [name], edges: [] }),
      pinned: true,
      positions: withEndUnder(name, onto ? withRoomOn(onto, name, at, positions) : new Map([...positions, [name, at]])),
    }),
  });
}

export function connect(editor: Editor, source: string, target: string): void {
  // The new edge is selected, so that its condition is one click away. Of these ids, the one that appears stays.
  const edges = ["next", "route"].map((kind) => `${source} ${kind} ${target}`);
  editor.apply([{ do: "connect", source, target }], { also: () => editor.selecting({ nodes: [], edges }) });
}

export function reconnect(editor: Editor, edge: OutlineEdge, source: string, target: string): void {
  if (source === edge.source && target === edge.target) return;
  const end = source === edge.source ? { new_target: target } : { new_source: source };
  editor.apply([{ do: "reconnect", ...edgeName(edge), ...end }]);
}

export function deleteSelection(editor: Editor): void {
  const nodes = editor.state.selection.nodes.filter((name) => !isTerminal(name));
  const edges = selectedEdges(editor.state).filter(
    (edge) => !nodes.includes(edge.source) && !nodes.includes(edge.target),
  );
  // The last route first, since removing one renumbers those after it.
  const written = edges.filter((edge) => !edge.implied).sort((a, b) => (b.route ?? 0) - (a.route ?? 0));
  const edits: Edit[] = [
    ...written.map((edge): Edit => ({ do: "disconnect", ...edgeName(edge) })),
    ...nodes.map((name): Edit => ({ do: "remove", kind: "node", name })),
  ];
  if (edits.length > 0) editor.apply(edits);
  else if (edges.length > 0) editor.tell(t("This edge is the default. Drag its arrow to another node to replace it."));
}

export function duplicateSelection(editor: Editor): void {
  const taken = takenNames(editor);
  const copies = new Map<string, string>();
  for (const name of editor.state.selection.nodes.filter((node) => !isTerminal(node))) {
    copies.set(name, freeName(name, [...taken, ...copies.values()]));
  }
  if (copies.size === 0) return;
  editor.apply(
    [...copies].map(([name, copy]) => ({ do: "duplicate", kind: "node", name, new_name: copy })),
    {
      also: (state) => {
        const positions = new Map(state.positions);
        copies.forEach((copy, name) => positions.set(copy, freeSpot(positions.get(name)!, positions)));
        return { ...editor.selecting({ nodes: [...copies.values()], edges: [] }), positions };
      },
    },
  );
}
