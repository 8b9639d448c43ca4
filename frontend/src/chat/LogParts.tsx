/** What the conversation shows before its first message, while it runs, and when it stops without a question. */
import { Play } from "lucide-react";
import { Mark, t } from "../shared";
import { spoken } from "./format";
import { Markdown } from "./Markdown";
import type { Pulse, ShownFlow, ShownThread } from "./types";

interface WelcomeProps {
  flow: ShownFlow;
  busy: boolean;
  send: (text: string) => void;
}

export function Welcome({ flow, busy, send }: WelcomeProps) {
  return (
    <div className="welcome stack">
      <h2 className="verbatim">{flow.name}</h2>
      {flow.description && <p className="verbatim">{flow.description}</p>}
      <p className="quiet">
        {flow.examples.length ? t("Write a message below, or try one:") : t("Write a message below to start.")}
      </p>
      {flow.examples.map((example, index) => (
        <button key={index} className="bl-button example" disabled={busy} onClick={() => send(example)}>
          {example}
        </button>
      ))}
    </div>
  );
}

export function Working({ pulse }: { pulse: Pulse | null }) {
  const writing = Object.entries(pulse?.text ?? {}).filter(([, text]) => text !== "");
  const nodes = pulse?.nodes.map(spoken).join(", ");
  return (
    <div className="messages" aria-busy>
      {writing.map(([node, text]) => (
        <div key={node} className="turn">
          <div className="bubble">
            <Markdown text={text} />
          </div>
        </div>
      ))}
      <div className="working quiet">{nodes ? t("Working: {nodes}", { nodes }) : t("Working…")}</div>
    </div>
  );
}

export function Ending({ thread, busy, carryOn }: { thread: ShownThread; busy: boolean; carryOn: () => void }) {
  if (thread.status === "done" && (thread.messages.at(-1)?.role ?? "user") === "user") {
    return <p className="quiet">{t("The flow finished without a reply. What it did is on the timeline.")}</p>;
  }
  if (thread.status !== "failed") return null;
  return (
    <div className="note" data-tone={thread.interrupted ? "pause" : "error"}>
      <Mark kind={thread.interrupted ? "pause" : "error"} />
      <div className="stack tight">
        <b>{thread.interrupted ? t("The run was interrupted.") : t("The run failed.")}</b>
        <span className="verbatim">{thread.error}</span>
        <div className="row">
          <button className="bl-button" disabled={busy} onClick={carryOn}>
            <Play size="1em" aria-hidden />
            {thread.interrupted ? t("Continue") : t("Try again")}
          </button>
          <small>{t("Finished steps do not run again.")}</small>
        </div>
      </div>
    </div>
  );
}
