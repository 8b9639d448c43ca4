/** Between places in the YAML text and paths in the flow. */
import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import type { EditorState, Text } from "@codemirror/state";

import type { Path } from "../state/data";

type SyntaxNode = ReturnType<typeof syntaxTree>["topNode"];

const PARSING_MS = 100;

function keyOf(pair: SyntaxNode, state: EditorState): string {
  const key = pair.getChild("Key");
  return key ? state.sliceDoc(key.from, key.to).replace(/^(["'])(.*)\1$/, "$2") : "";
}

export function pathAt(state: EditorState, position: number): Path {
  const path: Path = [];
  const side = position === state.doc.lineAt(position).to ? -1 : 1;
  for (let node: SyntaxNode | null = syntaxTree(state).resolveInner(position, side); node; node = node.parent) {
    const { from } = node;
    if (node.name === "Pair") path.unshift(keyOf(node, state));
    if (node.name === "Item") path.unshift(node.parent!.getChildren("Item").findIndex((item) => item.from === from));
  }
  return path;
}

/** Where a node, a field or a tool is written. */
export function rangeOf(state: EditorState, path: Path): { from: number; to: number } | undefined {
  let node = ensureSyntaxTree(state, state.doc.length, PARSING_MS)?.topNode.getChild("Document") ?? undefined;
  for (const step of path) {
    const inner = ["BlockMapping", "FlowMapping", "BlockSequence"].map((name) => node?.getChild(name)).find(Boolean);
    node =
      typeof step === "number"
        ? inner?.getChildren("Item")[step]
        : inner?.getChildren("Pair").find((pair) => keyOf(pair, state) === step);
  }
  return node;
}

/** The checker counts characters from 1, and CodeMirror counts UTF-16 units from 0. */
export function offsetOf(doc: Text, line: number, column: number): number {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return from + [...text].slice(0, column - 1).join("").length;
}

/** The one replacement that turns `old` into `text`, so that the cursor and the scroll position stay. */
export function changeBetween(old: string, text: string) {
  const shorter = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === text[head]) head++;
  while (head + tail < shorter && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}
