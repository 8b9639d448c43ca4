import { type FormEvent, type ReactNode, useEffect, useRef, useState } from "react";

import { messageOf, t } from "../../shared";

interface Props {
  title: string;
  action?: string;
  children: ReactNode;
  /** Gets the form's inputs by name. The dialog stays open, and says why, if this rejects. */
  onSubmit?: (values: Record<string, string>) => Promise<unknown>;
  onClose: () => void;
}

export function Dialog({ title, action, children, onSubmit, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [refusal, setRefusal] = useState("");
  const [busy, setBusy] = useState(false);
  useEffect(() => {
    dialog.current!.showModal();
    dialog.current!.querySelector("input")?.select();
  }, []);

  const submit = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    setBusy(true);
    try {
      await onSubmit!(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      onClose();
    } catch (error) {
      setRefusal(messageOf(error));
      setBusy(false);
    }
  };
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form onSubmit={(event) => void submit(event)}>
        <h2>{title}</h2>
        {children}
        {refusal && (
          <p className="problem" data-severity="error" role="alert">
            {refusal}
          </p>
        )}
        <div className="dialog-buttons">
          <button type="button" className="bl-button" onClick={() => dialog.current!.close()}>
            {action ? t("Cancel") : t("Close")}
          </button>
          {action && (
            <button className="bl-button bl-primary" disabled={busy}>
              {action}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

export function NameField({ name = "" }: { name?: string }) {
  return (
    <label>
      {t("Name")}
      <input className="bl-input" name="name" required autoComplete="off" spellCheck={false} defaultValue={name} />
    </label>
  );
}
