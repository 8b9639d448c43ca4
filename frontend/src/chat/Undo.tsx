import { Undo2 } from "lucide-react";
import { useState } from "react";
import { t } from "../shared";
import { stop } from "./actions";
import { Refusal, Waiting } from "./controls";
import { useRequest } from "./hooks";

/** Ends the wait for an undo that hangs. It may still happen, so its outcome is then unknown. */
export function StopUndo({ thread }: { thread: string }) {
  const { busy, error, attempt } = useRequest();
  return (
    <>
      <button type="button" className="bl-button small" disabled={busy} onClick={() => attempt(() => stop(thread))}>
        {t("Stop")}
      </button>
      <Refusal reason={error} />
    </>
  );
}

function Undoing({ thread }: { thread?: string }) {
  return (
    <div className="row">
      <Waiting>{t("Undoing…")}</Waiting>
      {thread !== undefined && <StopUndo thread={thread} />}
    </div>
  );
}

/** An undo changes the world too, so it asks once more. With `thread`, it can be stopped from here. */
export function Undo({ undo, thread }: { undo: () => Promise<unknown>; thread?: string }) {
  const [asking, setAsking] = useState(false);
  const { busy, error, attempt } = useRequest();
  if (busy) return <Undoing thread={thread} />;
  return (
    <>
      {asking ? (
        <div className="row">
          <span>{t("Undo it for real?")}</span>
          <button
            type="button"
            className="bl-button danger"
            onClick={(event) => event.detail < 2 && void attempt(undo).then(() => setAsking(false))}
          >
            {t("Yes, undo")}
          </button>
          <button type="button" className="bl-button" autoFocus onClick={() => setAsking(false)}>
            {t("Keep it")}
          </button>
        </div>
      ) : (
        <button type="button" className="bl-button small" onClick={() => setAsking(true)}>
          <Undo2 size="1em" aria-hidden />
          {t("Undo")}
        </button>
      )}
      <Refusal reason={error} />
    </>
  );
}

/** An undo that was cut short has no pause to answer, so its question is asked here. */
export function Settle({ settle, thread }: { settle: (happened: boolean) => Promise<unknown>; thread?: string }) {
  const { busy, error, attempt } = useRequest();
  if (busy) return <Undoing thread={thread} />;
  return (
    <fieldset className="row">
      <button className="bl-button small" onClick={() => attempt(() => settle(true))}>
        {t("It happened")}
      </button>
      <button className="bl-button small" onClick={() => attempt(() => settle(false))}>
        {t("It did not happen: undo again")}
      </button>
      <Refusal reason={error} />
    </fieldset>
  );
}
