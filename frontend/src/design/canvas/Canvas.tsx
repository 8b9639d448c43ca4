import "@xyflow/react/dist/base.css";
import "../../graph/graph.css";
import "./canvas.css";

import { Background, ReactFlow, type ReactFlowProps, useConnection, useReactFlow } from "@xyflow/react";
import { WandSparkles } from "lucide-react";
import { type DragEvent, memo, useCallback, useMemo, useState } from "react";

import type { LineEdge } from "../../graph/EdgeLine";
import { EDGE_TYPES, NODE_TYPES } from "../../graph/elements";
import { type Point, sizeOf } from "../../graph/layout";
import type { Progress } from "../../graph/lights";
import { type CardNode, SetInterrupt, type Side } from "../../graph/NodeCard";
import { edgesById, END, START } from "../../graph/outline";
import { ZoomButtons } from "../../graph/ZoomButtons";
import { t, useColorMode } from "../../shared";
import { useCatalog, useEditor, useEditorState } from "../state/context";
import type { Editor, Selection } from "../state/editor";
import { addNode, connect, reconnect } from "./actions";
import { DRAGGED_TYPE } from "./Palette";
import { useElements } from "./useElements";
import { useFraming } from "./useFraming";

const GRID: [number, number] = [4, 4];
const MULTI_SELECT_KEYS = ["Control", "Meta"];
const NO_ATTRIBUTION = { hideAttribution: true };

function handlersFor(editor: Editor): ReactFlowProps<CardNode, LineEdge> {
  const select = (kind: keyof Selection, changes: { id: string; selected: boolean }[]) => {
    if (changes.length === 0) return;
    const chosen = new Set(editor.state.selection[kind]);
    changes.forEach(({ id, selected }) => (selected ? chosen.add(id) : chosen.delete(id)));
    editor.select({ ...editor.state.selection, [kind]: [...chosen] });
  };
  let drags = 0;
  return {
    onNodeDragStart: () => drags++,
    onNodesChange: (changes) => {
      select("nodes", changes.getByType("select"));
      const moved = changes.getByType("position").flatMap(({ id, position }): [string, Point][] => {
        const old = editor.state.positions.get(id);
        return position && (position.x !== old?.x || position.y !== old.y) ? [[id, position]] : [];
      });
      if (moved.length > 0) editor.move(moved, `drag ${drags}`);
    },
    onEdgesChange: (changes) => select("edges", changes.getByType("select")),
    onNodeClick: () => editor.select(editor.state.selection),
    onConnect: ({ source, target }) => connect(editor, source, target),
    onReconnect: (line, { source, target }) => reconnect(editor, line.data!.edge, source, target),
    isValidConnection: ({ source, target }) => source !== START || target !== END,
  };
}

export const Canvas = memo(function Canvas({ progress }: { progress: Progress | null }) {
  const editor = useEditor();
  const { starters } = useCatalog();
  const unreadable = useEditorState((state) => state.unreadable);
  const [aimedAt, setAimedAt] = useState<string>();
  const { nodes, edges } = useElements(progress, aimedAt);
  const handlers = useMemo(() => handlersFor(editor), [editor]);
  const { screenToFlowPosition } = useReactFlow();
  const seeking = useConnection((connection) => connection.fromHandle?.type);
  const reframe = useFraming();
  const setInterrupt = useCallback(
    (node: string, side: Side, on: boolean) => editor.apply([{ do: "set_interrupt", node, side, on }]),
    [editor],
  );

  const edgeUnder = (event: DragEvent) => (event.target as Element).closest<HTMLElement>("[data-edge]")?.dataset.edge;
  const aim = (event: DragEvent) => {
    if (!event.dataTransfer.types.includes(DRAGGED_TYPE)) return;
    event.preventDefault();
    setAimedAt(edgeUnder(event));
  };
  const drop = (event: DragEvent) => {
    const type = event.dataTransfer.getData(DRAGGED_TYPE);
    setAimedAt(undefined);
    if (!Object.hasOwn(starters, type)) return;
    event.preventDefault();
    const [{ x, y }, size] = [screenToFlowPosition({ x: event.clientX, y: event.clientY }), sizeOf(type, "down")];
    const onto = edgesById(editor.state.outline.edges).get(edgeUnder(event) ?? "");
    addNode(editor, starters[type], { x: x - size.width / 2, y: y - size.height / 2 }, onto);
  };

  return (
    <div
      className="canvas"
      data-seeking={seeking}
      onDragEnter={aim}
      onDragOver={aim}
      onDrop={drop}
      onDragLeave={() => setAimedAt(undefined)}
    >
      <SetInterrupt value={setInterrupt}>
        <ReactFlow
          className="flow-graph down"
          aria-label={t("Canvas")}
          inert={unreadable}
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          forceColorMode={useColorMode()}
          deleteKeyCode={null}
          panActivationKeyCode={null}
          multiSelectionKeyCode={MULTI_SELECT_KEYS}
          connectOnClick={false}
          zoomOnDoubleClick={false}
          reconnectRadius={12}
          minZoom={0.05}
          snapToGrid
          snapGrid={GRID}
          zIndexMode="manual"
          onlyRenderVisibleElements
          proOptions={NO_ATTRIBUTION}
          {...handlers}
        >
          <Background gap={20} color="var(--bl-border)" size={1.5} />
          <ZoomButtons>
            <button
              type="button"
              onClick={() => {
                editor.tidy();
                reframe();
              }}
            >
              <WandSparkles size={14} aria-hidden />
              {t("Tidy up")}
            </button>
          </ZoomButtons>
        </ReactFlow>
      </SetInterrupt>
      {unreadable && (
        <p className="canvas-stale">{t("The YAML cannot be read. Fix it, or undo, to use the canvas again.")}</p>
      )}
    </div>
  );
});
