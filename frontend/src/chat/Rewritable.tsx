import { Pencil } from "lucide-react";
import { useState, type ReactNode } from "react";
import { t } from "../shared";
import { Form, Refusal, TextBox } from "./controls";
import { useRequest } from "./hooks";

interface RewritableProps {
  text: string;
  rewrite: (text: string) => Promise<unknown>;
  children: ReactNode;
}

/** A past message that can be edited, which forks the thread where it was written. */
export function Rewritable({ text, rewrite, children }: RewritableProps) {
  const [draft, setDraft] = useState<string | null>(null);
  const { busy, error, attempt } = useRequest();
  const close = () => setDraft(null);
  if (draft === null) {
    return (
      <div className="rewritable">
        {children}
        <button
          className="icon"
          aria-label={t("Edit and fork")}
          title={t("Edit and fork")}
          onClick={() => setDraft(text)}
        >
          <Pencil size="0.95em" aria-hidden />
        </button>
      </div>
    );
  }
  return (
    <Form className="stack rewriting" onSubmit={() => attempt(() => rewrite(draft).then(close))} onCancel={close}>
      <TextBox
        autoFocus
        required
        aria-label={t("The edited message")}
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
      />
      <Refusal reason={error} />
      <div className="row">
        <button className="bl-button bl-primary" disabled={busy}>
          {t("Fork with this message")}
        </button>
        <button type="button" className="bl-button" onClick={close}>
          {t("Cancel")}
        </button>
        <small>{t("The old branch is kept.")}</small>
      </div>
    </Form>
  );
}
