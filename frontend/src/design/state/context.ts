import { createContext, useContext, useSyncExternalStore } from "react";

import type { Catalog as Sent } from "../../api/design";
import type { Schema } from "../form/schema";
import type { Mapping } from "./data";
import type { Editor, State } from "./editor";
import type { DraftSaver } from "./saver";

/** The catalog as the forms use it, with its schema resolved. */
export type Catalog = Omit<Sent, "schema" | "starters"> & { schema: Schema; starters: Record<string, Mapping> };

export const OpenFlow = createContext<{ editor: Editor; saver: DraftSaver } | null>(null);
export const CatalogContext = createContext<Catalog | null>(null);

export const useEditor = () => useContext(OpenFlow)!.editor;
export const useSaver = () => useContext(OpenFlow)!.saver;
export const useCatalog = () => useContext(CatalogContext)!;

/** One part of the editor's state. The component redraws only when that part changes. */
export function useEditorState<Part>(pick: (state: State) => Part): Part {
  const editor = useEditor();
  return useSyncExternalStore(editor.subscribe, () => pick(editor.state));
}
