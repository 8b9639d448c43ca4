import { Code, GitCompare, Keyboard, Play, Redo2, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { phrase, t } from "../shared";
import { ShortcutsDialog } from "./shortcuts";
import { useEditor, useEditorState, useSaver } from "./state/context";
import type { State } from "./state/editor";
import { IconButton } from "./widgets/IconButton";

export type Pane = "yaml" | "changes";

interface Props {
  menu: ReactNode;
  pane: Pane | null;
  onPane: (pane: Pane | null) => void;
  trying: boolean;
  onTry: () => void;
}

function statusOf({ offline, unkept, behind, draft }: State): string {
  if (offline) return phrase("Not connected");
  if (unkept) return phrase("Not saved yet");
  if (behind) return phrase("Editing…");
  return draft.dirty ? phrase("Draft kept") : phrase("Saved");
}

export function Toolbar({ menu, pane, onPane, trying, onTry }: Props) {
  const [editor, saver] = [useEditor(), useSaver()];
  const canUndo = useEditorState((state) => state.canUndo);
  const canRedo = useEditorState((state) => state.canRedo);
  const status = useEditorState(statusOf);
  const [showingKeys, showKeys] = useState(false);
  const toggles = [
    ["YAML", Code, pane === "yaml", () => onPane(pane === "yaml" ? null : "yaml")],
    [t("Changes"), GitCompare, pane === "changes", () => onPane(pane === "changes" ? null : "changes")],
    [t("Try it"), Play, trying, onTry],
  ] as const;
  return (
    <div className="toolbar">
      {menu}
      <div className="row">
        <IconButton
          icon={Undo2}
          label={t("Undo the last edit")}
          shortcut="Ctrl+Z"
          disabled={!canUndo}
          onClick={() => void editor.travel("undo")}
        />
        <IconButton
          icon={Redo2}
          label={t("Redo the edit")}
          shortcut="Ctrl+Shift+Z"
          disabled={!canRedo}
          onClick={() => void editor.travel("redo")}
        />
        <IconButton icon={Keyboard} label={t("Keyboard shortcuts")} onClick={() => showKeys(true)} />
      </div>
      <span className="status">{t(status)}</span>
      {toggles.map(([label, Icon, isOn, onClick]) => (
        <button key={label} type="button" className="bl-button" aria-pressed={isOn} onClick={onClick}>
          <Icon size={15} aria-hidden />
          {label}
        </button>
      ))}
      <button
        type="button"
        className={status === "Saved" ? "bl-button" : "bl-button bl-primary"}
        title="Ctrl+S"
        onClick={() => void saver.save()}
      >
        {t("Save")}
      </button>
      {showingKeys && <ShortcutsDialog onClose={() => showKeys(false)} />}
    </div>
  );
}
