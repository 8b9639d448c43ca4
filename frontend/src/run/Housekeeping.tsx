/** Deleting a thread and pruning old checkpoints. Both say what will go before anything does. */
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { get, post, type PrunePlan } from "../api/run";
import { Dialog, Refusal, Waiting } from "../chat/controls";
import { useRequest } from "../chat/hooks";
import { t } from "../shared";
import { useRead } from "./useRead";

interface DeleteProps {
  title: string;
  remove: () => Promise<void>;
  close: () => void;
}

export function DeleteDialog({ title, remove, close }: DeleteProps) {
  const { busy, error, attempt } = useRequest();
  return (
    <Dialog title={t("Delete this thread?")} close={close}>
      <b className="verbatim">{title || t("Untitled")}</b>
      <p>{t("Its conversation and all its branches go for good. Its effects are not undone.")}</p>
      <small>{t("Memories, the effects ledger and the audit trail are kept.")}</small>
      <Refusal reason={error} />
      <div className="row">
        <button className="bl-button bl-primary" disabled={busy} onClick={() => attempt(remove)}>
          <Trash2 size="1em" aria-hidden />
          {t("Delete the thread")}
        </button>
      </div>
    </Dialog>
  );
}

export function PruneDialog({ pruned, close }: { pruned: (count: number) => void; close: () => void }) {
  const [[keep, days], setLimits] = useState(["", ""]);
  const { busy, error, attempt } = useRequest();
  const limits = { keep: keep ? Number(keep) : null, days: days ? Number(days) : null };
  const plan = useRead(keep || days ? `${keep} ${days}` : null, "", (signal) => get("/run/prune-plan", limits, signal));
  const box = (label: string, value: string, placeholder: string, set: (value: string) => void) => (
    <label className="field">
      {label}
      <input
        type="number"
        className="bl-input"
        min={1}
        {...{ value, placeholder }}
        onChange={({ target }) => set(target.value)}
      />
    </label>
  );
  return (
    <Dialog title={t("Prune old checkpoints")} close={close}>
      <p>{t("Removes old checkpoints from every thread, so that they can no longer be viewed or forked.")}</p>
      <small>
        {t("Waiting questions, pinned checkpoints, effects, the audit trail and memories are always kept.")}
      </small>
      <div className="fields">
        {box(t("Keep the newest, per thread"), keep, "100", (value) => setLimits([value, days]))}
        {box(t("Only if older than (days)"), days, "30", (value) => setLimits([keep, value]))}
      </div>
      {!keep && !days && <small>{t("Fill in either or both to see what would go.")}</small>}
      {plan.value ? <Plan plan={plan.value} /> : (keep || days) && !plan.error && <Waiting />}
      <Refusal reason={plan.error || error} />
      {Boolean(plan.value?.removed) && (
        <div className="row">
          <button
            className="bl-button bl-primary"
            disabled={busy}
            onClick={() => attempt(() => post("/run/prune", limits).then(pruned))}
          >
            <Trash2 size="1em" aria-hidden />
            {t("Remove them")}
          </button>
        </div>
      )}
    </Dialog>
  );
}

function Plan({ plan: { removed, largest, other_threads, running_threads } }: { plan: PrunePlan }) {
  return (
    <div className="stack tight" role="status">
      <b>{t("Checkpoints that would go: {count}", { count: removed })}</b>
      <ul className="value-list">
        {largest.map(([title, count], index) => (
          <li key={index} className="verbatim">
            {title}: {count}
          </li>
        ))}
        {other_threads > 0 && <li>{t("Other threads: {count}", { count: other_threads })}</li>}
      </ul>
      {running_threads > 0 && (
        <small>{t("Running threads, which are left alone: {count}", { count: running_threads })}</small>
      )}
    </div>
  );
}
