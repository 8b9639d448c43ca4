/** The Design page. It talks to its own routes; Streamlit only learns which flow is open and whether it is being tried. */
import "./design.css";
import "./widgets/widgets.css";

import { ReactFlowProvider } from "@xyflow/react";
import { type KeyboardEvent, useCallback, useEffect, useState } from "react";

import type { Progress } from "../graph/lights";
import { component, getJson, messageOf, postJson, type Props, t } from "../shared";
import { FlowMenu } from "./FlowMenu";
import { resolved } from "./form/schema";
import { CatalogContext, OpenFlow } from "./state/context";
import { Editor } from "./state/editor";
import { Keeper } from "./state/keeper";
import type { Catalog, Draft, Reading } from "./state/server";
import { Workbench } from "./Workbench";

interface Data {
  flow: string | null;
  progress: Progress | null;
}

interface Opened {
  flow: string | null;
  parts?: { editor: Editor; keeper: Keeper };
  refusal?: string;
}

async function loadCatalog(): Promise<Catalog> {
  const catalog = await getJson<Catalog>("/design/catalog");
  return { ...catalog, schema: resolved(catalog.schema) };
}

async function load(flow: string | null): Promise<Opened> {
  if (flow === null) return { flow };
  try {
    const draft = await getJson<Draft>("/design/draft", { flow });
    const editor = new Editor(flow, draft, await postJson<Reading>("/design/edit", { text: draft.text }));
    return { flow, parts: { editor, keeper: new Keeper(editor) } };
  } catch (error) {
    return { flow, refusal: messageOf(error) };
  }
}

/** Streamlit cannot see into our boxes, and would take a typed "r" for its own shortcut. */
function keepLettersFromStreamlit(event: KeyboardEvent) {
  if (/^[a-z]$/i.test(event.key) && !event.ctrlKey && !event.metaKey) event.stopPropagation();
}

function Design({ data, setState }: Props<Data>) {
  const [wanted, setWanted] = useState({ flow: data.flow });
  const [catalog, setCatalog] = useState<Catalog>();
  const [opened, setOpened] = useState<Opened>();
  const [trying, setTrying] = useState(false);

  useEffect(() => {
    let isWanted = true;
    const open = async () => {
      const fresh = await loadCatalog();
      const loaded = await load(wanted.flow ?? fresh.flows[0] ?? null);
      if (!isWanted) return;
      setCatalog(fresh);
      setOpened(loaded);
    };
    open().catch((error) => setOpened({ flow: null, refusal: messageOf(error) }));
    return () => void (isWanted = false);
  }, [wanted]);

  // Files may come and go while the user is in another window.
  useEffect(() => {
    const refresh = () => void loadCatalog().then(setCatalog, () => undefined);
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, []);

  // The side panel reads the draft from the server, so it is told of each new one.
  const editor = opened?.parts?.editor;
  useEffect(() => {
    if (!editor) return;
    let told: string | null | undefined;
    const tell = () => {
      const trial = trying ? editor.state.draft.revision : null;
      if (trial !== told) setState("open", { flow: editor.flow, trial: (told = trial) });
    };
    tell();
    return editor.subscribe(tell);
  }, [editor, trying, setState]);

  const onOpen = useCallback((flow: string | null) => setWanted({ flow }), []);
  if (!opened) return <div className="design" aria-busy />;
  const onRefusal = (refusal: string) => (editor ? editor.tell(refusal, true) : setOpened({ ...opened, refusal }));
  const menu = catalog && <FlowMenu flow={opened.flow} onOpen={onOpen} onRefusal={onRefusal} />;
  return (
    <div className="design" onKeyDown={keepLettersFromStreamlit}>
      <CatalogContext value={catalog ?? null}>
        {opened.parts ? (
          <OpenFlow key={opened.flow} value={opened.parts}>
            <ReactFlowProvider>
              <Workbench
                menu={menu}
                progress={trying ? data.progress : null}
                trying={trying}
                onTry={() => setTrying(!trying)}
              />
            </ReactFlowProvider>
          </OpenFlow>
        ) : (
          <>
            <div className="toolbar">{menu}</div>
            <p className="nothing-open" role={opened.refusal ? "alert" : undefined}>
              {opened.refusal ?? t("There are no flows in this folder yet. Make a new one, or upload a file.")}
            </p>
          </>
        )}
      </CatalogContext>
    </div>
  );
}

export const design = component(Design);
