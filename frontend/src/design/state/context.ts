import { createContext, useContext, useSyncExternalStore } from "react";

import type { Editor, State } from "./editor";
import type { Keeper } from "./keeper";
import type { Catalog } from "./server";

export const OpenFlow = createContext<{ editor: Editor; keeper: Keeper } | null>(null);
export const CatalogContext = createContext<Catalog | null>(null);

export const useEditor = () => useContext(OpenFlow)!.editor;
export const useKeeper = () => useContext(OpenFlow)!.keeper;
export const useCatalog = () => useContext(CatalogContext)!;

/** One part of the editor's state. The component redraws only when that part changes. */
export function useEditorState<Part>(pick: (state: State) => Part): Part {
  const editor = useEditor();
  return useSyncExternalStore(editor.subscribe, () => pick(editor.state));
}
