import { useReactFlow, useViewportStore } from "@xyflow/react";
import { useCallback, useEffect, useRef } from "react";

import { boxesOf } from "../../graph/elements";
import { frame } from "../../graph/framing";
import { sizeOf } from "../../graph/layout";
import { START } from "../../graph/outline";
import { useEditor, useEditorState } from "../state/context";

const READABLE_ZOOM = 0.7;
const MARGIN = 40;

/** Frames the graph when it opens or its pane changes width, and brings an inspected node into view. */
export function useFraming() {
  const editor = useEditor();
  const { setViewport, getViewport } = useReactFlow();
  const width = useViewportStore((pane) => pane.width);
  const height = useViewportStore((pane) => pane.height);
  const inspected = useEditorState((state) => state.inspected);
  const isEmpty = useEditorState((state) => state.outline.nodes.length === 0);

  const reframe = useCallback(() => {
    const { outline, positions, selection } = editor.state;
    if (!width || !height || isEmpty) return;
    const boxes = boxesOf(
      outline.nodes.map((node) => node.name),
      positions,
      "down",
    );
    const focus = boxes.get(selection.nodes[0]) ?? boxes.get(START)!;
    void setViewport(frame([...boxes.values()], [focus], { width, height }, READABLE_ZOOM));
  }, [editor, width, height, isEmpty, setViewport]);
  const framedWidth = useRef(0);
  useEffect(() => {
    if (framedWidth.current !== width) reframe();
    framedWidth.current = height && !isEmpty ? width : 0;
  }, [reframe, width, height, isEmpty]);

  const revealed = useRef(inspected);
  useEffect(() => {
    const at = inspected[0] === "nodes" && editor.state.positions.get(String(inspected[1]));
    if (revealed.current === inspected || !at) return;
    revealed.current = inspected;
    const [{ x, y, zoom }, size] = [getViewport(), sizeOf(String(inspected[1]), "down")];
    // Just far enough, so that its neighbours stay in view.
    const shifted = (offset: number, start: number, length: number, pane: number) =>
      Math.max(MARGIN - start * zoom, Math.min(offset, pane - MARGIN - (start + length) * zoom));
    const isSeen = (offset: number, middle: number, pane: number) =>
      middle * zoom + offset > 0 && middle * zoom + offset < pane;
    if (isSeen(x, at.x + size.width / 2, width) && isSeen(y, at.y + size.height / 2, height)) return;
    void setViewport({ x: shifted(x, at.x, size.width, width), y: shifted(y, at.y, size.height, height), zoom });
  }, [editor, inspected, width, height, getViewport, setViewport]);
  return reframe;
}
