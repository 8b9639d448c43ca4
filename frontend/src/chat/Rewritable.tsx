import { Pencil } from "lucide-react";
import { useState, type ReactNode } from "react";
import { t, type Offer } from "../shared";
import { Form, Refusal, TextBox, TodaysVersion } from "./controls";
import { useRequest } from "./hooks";
import { useKept, type Kept } from "./kept";

interface RewritableProps {
  text: string;
  /** Holds the edited text while its box is open. */
  edit: Kept<string>;
  rewrite: (text: string, onToday: boolean) => Promise<unknown>;
  restart: (offer: Offer) => Promise<unknown>;
  children: ReactNode;
}

/** A past message that can be edited, which forks the thread where it was written. */
export function Rewritable({ text, edit, rewrite, restart, children }: RewritableProps) {
  const draft = useKept(edit);
  // A box that comes back with its point must not take the focus from the timeline.
  const [justOpened, setJustOpened] = useState(false);
  const { busy, error, offer, attempt } = useRequest();
  const close = edit.discard;
  if (draft === undefined) {
    return (
      <div className="rewritable">
        {children}
        <button
          className="icon"
          aria-label={t("Edit and fork")}
          title={t("Edit and fork")}
          onClick={() => {
            setJustOpened(true);
            edit.set(text);
          }}
        >
          <Pencil size="0.95em" aria-hidden />
        </button>
      </div>
    );
  }
  return (
    <Form
      className="stack rewriting"
      onSubmit={() => attempt(() => rewrite(draft, false).then(close))}
      onCancel={close}
    >
      <TextBox
        autoFocus={justOpened}
        required
        aria-label={t("The edited message")}
        value={draft}
        onChange={(event) => edit.set(event.target.value)}
      />
      <Refusal reason={error} />
      <TodaysVersion
        offer={offer}
        take={(taken) => attempt(() => (taken.restarts ? restart(taken) : rewrite(draft, true)).then(close))}
      />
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
