/** What a thread did to the world, and who decided what. */
import { Download } from "lucide-react";
import { apiUrl, Mark, phrase, t, type Props } from "../shared";
import { actionsFor } from "./actions";
import { capitalised, exactTime, inOneLine, spoken } from "./format";
import { DECISION_WORDS } from "./Messages";
import type { Effect } from "./types";
import { Settle, Undo } from "./Undo";
import { Value } from "./Value";
import { When } from "./When";
import "./lists.css";

interface ListData<Row> {
  thread: string;
  rows: Row[];
  total: number;
  branches: Record<string, string>;
  height: string;
}

const STATUS_WORDS: Record<Effect["status"], string> = {
  started: phrase("Started"),
  unknown: phrase("Unknown outcome"),
  done: phrase("Happened"),
  failed: phrase("Did not happen"),
  undone: phrase("Undone"),
};

/** The idempotency key means nothing to a reader, so it shows only in the details. */
function readableArguments({ args, key }: Effect): string {
  return inOneLine(Object.entries(args).filter(([, value]) => value !== key));
}

export function Effects({ data, trigger }: Props<ListData<Effect>>) {
  const undo = (effect: number, happened?: boolean) =>
    actionsFor(null)
      .undo(data.thread, effect, happened)
      .finally(() => trigger("redraw", Date.now()));
  return (
    <div className="ledger" style={{ height: data.height }} role="region" aria-label={t("Effects")} tabIndex={0}>
      {data.total === 0 && (
        <p className="quiet">
          {t(
            "Nothing real has happened in this thread. Bookings, payments and other effects are listed here, from every branch.",
          )}
        </p>
      )}
      {data.rows.map((effect) => (
        <div key={effect.id} className="entry" data-status={effect.status}>
          <Mark kind={effect.status === "failed" || effect.status === "unknown" ? "error" : "effect"} />
          <details>
            <summary>
              <span className="clipped">
                <b>{capitalised(effect.tool)}</b> {readableArguments(effect)}
              </span>
              <small>
                {t(STATUS_WORDS[effect.status])} · {data.branches[effect.branch]} · <When time={effect.created_at} />
              </small>
            </summary>
            <Value
              value={{
                [t("Arguments")]: effect.args,
                [t("Result")]: effect.error ?? effect.result,
                [t("Effect")]: effect.id,
              }}
            />
          </details>
          {effect.can_undo && <Undo undo={() => undo(effect.id)} />}
          {effect.status === "unknown" && effect.undo_of !== undefined && (
            <Settle settle={(happened) => undo(effect.undo_of!, happened)} />
          )}
        </div>
      ))}
      <Omitted {...data} />
    </div>
  );
}

interface AuditEntry {
  id: number;
  at: number;
  user: string;
  action: string;
  branch: string;
  subject: string;
  args: unknown;
  result: unknown;
}

const ACTION_WORDS = new Map([
  ...DECISION_WORDS,
  ["effect started", phrase("Effect started")],
  ["effect done", phrase("Effect happened")],
  ["effect failed", phrase("Effect did not happen")],
  ["effect unknown", phrase("Unknown outcome")],
  ["effect reused", phrase("Result reused")],
  ["effect undone", phrase("Undone")],
  ["undo started", phrase("Undo started")],
  ["undo done", phrase("Undo happened")],
  ["undo failed", phrase("Undo did not happen")],
  ["undo unknown", phrase("Unknown outcome")],
  ["fork", phrase("Forked")],
  ["switch", phrase("Switched branch")],
  ["stop", phrase("Stopped")],
  ["prune", phrase("Pruned")],
]);

/** The subject of a fork or a switch is a checkpoint's id, which stays one click away. */
function subjectOf({ action, subject }: AuditEntry): string {
  return action === "fork" || action === "switch" ? "" : spoken(subject);
}

export function Audit({ data }: Props<ListData<AuditEntry>>) {
  return (
    <div className="ledger" style={{ height: data.height }} role="region" aria-label={t("Audit")} tabIndex={0}>
      <div className="row">
        <small>{t("Decisions, effects, forks and undos, newest first.")}</small>
        <span className="apart" />
        {["JSON", "CSV"].map((format) => (
          <a
            key={format}
            className="bl-button small"
            download
            href={apiUrl("/run/audit", { thread: data.thread, format: format.toLowerCase() })}
          >
            <Download size="1em" aria-hidden />
            {format}
          </a>
        ))}
      </div>
      {data.total === 0 && <p className="quiet">{t("Nothing has been decided in this thread yet.")}</p>}
      {data.rows.map((entry) => (
        <details key={entry.id} className="entry">
          <summary>
            <span className="clipped">
              <b>{t(ACTION_WORDS.get(entry.action) ?? capitalised(entry.action))}</b> {subjectOf(entry)}
            </span>
            <small>{[entry.user, data.branches[entry.branch], exactTime(entry.at)].filter(Boolean).join(" · ")}</small>
          </summary>
          <Value value={{ [t("Subject")]: entry.subject, [t("Arguments")]: entry.args, [t("Result")]: entry.result }} />
        </details>
      ))}
      <Omitted {...data} />
    </div>
  );
}

function Omitted({ rows, total }: ListData<unknown>) {
  if (rows.length === total) return null;
  return (
    <p className="quiet">
      {t("The newest {shown} of {total}. The audit export has them all.", { shown: rows.length, total })}
    </p>
  );
}
