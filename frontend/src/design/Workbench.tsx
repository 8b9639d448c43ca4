/** The page around one open flow. */
import "./source/source.css";

import { type ReactNode, useEffect, useRef, useState } from "react";

import type { Problem } from "../api/design";
import type { Progress } from "../graph/lights";
import { Canvas } from "./canvas/Canvas";
import { Palette } from "./canvas/Palette";
import { Inspector } from "./inspector/Inspector";
import { FileBanner, Notice, ProblemList } from "./messages";
import { useShortcuts } from "./shortcuts";
import { Changes } from "./source/Changes";
import { YamlEditor } from "./source/YamlEditor";
import { useEditor, useEditorState, useSaver } from "./state/context";
import { type Pane, Toolbar } from "./Toolbar";

interface Props {
  menu: ReactNode;
  progress: Progress | null;
  trying: boolean;
  onTry: () => void;
}

export function Workbench({ menu, progress, trying, onTry }: Props) {
  const [editor, saver] = [useEditor(), useSaver()];
  const root = useRef<HTMLDivElement>(null);
  const [pane, setPane] = useState<Pane | null>(editor.state.unreadable ? "yaml" : null);
  const [wanted, setWanted] = useState<Problem>();
  const conflict = useEditorState((state) => state.draft.conflict);
  useShortcuts(root);
  useEffect(() => saver.start(), [saver]);
  useEffect(() => void (conflict && setPane("changes")), [conflict]);

  const showProblem = (problem: Problem) => {
    const hasForm = problem.path.length > 0 && !editor.state.unreadable;
    if (hasForm) editor.inspect(problem.path);
    else setPane("yaml");
    if (!hasForm || pane === "yaml") setWanted({ ...problem });
  };
  const showPane = (next: Pane | null) => {
    setWanted(undefined);
    setPane(next);
  };
  return (
    <div ref={root} className="workbench">
      <Toolbar menu={menu} pane={pane} onPane={showPane} trying={trying} onTry={onTry} />
      <FileBanner />
      <div className="panes" data-source={pane ?? undefined}>
        <Palette />
        <Canvas progress={progress} />
        {pane && <div className="source">{pane === "yaml" ? <YamlEditor wanted={wanted} /> : <Changes />}</div>}
        <Inspector />
        <ProblemList onPick={showProblem} />
      </div>
      <Notice />
    </div>
  );
}
