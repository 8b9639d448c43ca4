/** Change state fields, by typed form or as JSON, before a fork or a first run. */
import { useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { t } from "../shared";
import type { StateEdit, StateForm } from "./actions";
import { Check, Form, Refusal } from "./controls";
import { encode, Fields, type Draft } from "./Fields";
import { useRequest } from "./hooks";

interface StateDialogProps {
  title: string;
  explanation: string;
  confirm: string;
  plain: boolean;
  load: () => Promise<StateForm>;
  submit: (edit: StateEdit & { latest: boolean; again: boolean }) => Promise<unknown>;
  close: () => void;
}

export function StateDialog({ title, explanation, confirm, plain, load, submit, close }: StateDialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [form, setForm] = useState<StateForm | null>(null);
  const [draft, setDraft] = useState<Draft>(new Map());
  // Null while the typed form shows.
  const [raw, setRaw] = useState<string | null>(null);
  const [latest, setLatest] = useState(false);
  const [again, setAgain] = useState(false);
  const { busy, error, attempt } = useRequest();

  const open = useEffectEvent(() => attempt(() => load().then(setForm)).then(() => dialog.current?.showModal()));
  useEffect(() => void open(), []);

  const fields = form?.fields.filter((field) => !plain || field.control !== "json") ?? [];
  const send = async () => {
    const edit = raw === null ? { values: encode(fields, draft, "changed") } : { raw };
    if (await attempt(() => submit({ ...edit, latest, again }))) dialog.current?.close();
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={close}>
      <Form onSubmit={send}>
        <h2 id={titleId}>{title}</h2>
        <p className="quiet">{explanation}</p>
        {form && raw === null && <Fields fields={fields} draft={draft} onChange={setDraft} />}
        {raw !== null && (
          <textarea
            className="bl-input code raw"
            aria-label={t("The state as JSON")}
            spellCheck={false}
            value={raw}
            onChange={(event) => setRaw(event.target.value)}
          />
        )}
        {form?.flow_changed && (
          <Check checked={latest} onChange={setLatest}>
            {t("Use today's flow file")} <small>{t("It has changed since this point was made.")}</small>
          </Check>
        )}
        {form?.has_effects && (
          <Check checked={again} onChange={setAgain}>
            {t("Repeat effects for real")}{" "}
            <small>{t("Otherwise a call that already ran gives its recorded result.")}</small>
          </Check>
        )}
        <Refusal reason={error} />
        <div className="row">
          <button className="bl-button bl-primary" disabled={busy || !form}>
            {confirm}
          </button>
          <button type="button" className="bl-button" onClick={() => dialog.current?.close()}>
            {t("Cancel")}
          </button>
          {form && !plain && (
            <button
              type="button"
              className="link apart"
              onClick={() => setRaw(raw === null ? asJson(form, draft) : null)}
            >
              {raw === null ? t("Edit as JSON") : t("Discard the JSON and use the form")}
            </button>
          )}
        </div>
      </Form>
    </dialog>
  );
}

/** The whole state with what has been typed so far. Joined as text, so that no number is rounded. */
function asJson({ fields, messages }: StateForm, draft: Draft): string {
  const texts = Object.entries({ ...encode(fields, draft, "all"), ...(messages && { messages }) });
  const lines = texts.map(([name, text]) => `  ${JSON.stringify(name)}: ${(text || '""').replaceAll("\n", "\n  ")}`);
  return `{\n${lines.join(",\n")}\n}`;
}
