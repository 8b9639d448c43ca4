import { Undo2 } from "lucide-react";
import { useState } from "react";
import { t } from "../shared";
import { Refusal } from "./controls";
import { useRequest } from "./hooks";

/** An undo changes the world too, so it asks once more. */
export function Undo({ undo }: { undo: () => Promise<unknown> }) {
  const [asking, setAsking] = useState(false);
  const { busy, error, attempt } = useRequest();
  return (
    <>
      {asking ? (
        <div className="row">
          <span>{t("Undo it for real?")}</span>
          <button
            type="button"
            className="bl-button danger"
            disabled={busy}
            onClick={(event) => event.detail < 2 && void attempt(undo).then(() => setAsking(false))}
          >
            {t("Yes, undo")}
          </button>
          <button type="button" className="bl-button" disabled={busy} autoFocus onClick={() => setAsking(false)}>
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
export function Settle({ settle }: { settle: (happened: boolean) => Promise<unknown> }) {
  const { busy, error, attempt } = useRequest();
  return (
    <fieldset className="row" disabled={busy}>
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
