import type { ShownFlow } from "../api/run";
import { t } from "../shared";

/** What the conversation shows before its first message. */
export function Welcome({ flow, send }: { flow: ShownFlow; send: (text: string) => void }) {
  return (
    <div className="welcome stack">
      <h2 className="verbatim">{flow.name}</h2>
      {flow.description && <p className="verbatim">{flow.description}</p>}
      <p className="quiet">
        {flow.examples.length ? t("Write a message below, or try one:") : t("Write a message below to start.")}
      </p>
      {flow.examples.map((example, index) => (
        <button key={index} className="bl-button example" onClick={() => send(example)}>
          {example}
        </button>
      ))}
    </div>
  );
}
