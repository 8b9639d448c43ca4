/** Everything that waits for a person, across flows and threads, to be decided in place. */
import { ChevronLeft, ChevronRight, Inbox as Tray } from "lucide-react";
import { useRef, useState } from "react";
import { getJson, Mark, phrase, t, type Props } from "../shared";
import { actionsFor } from "./actions";
import { Refusal, ThreadLink } from "./controls";
import { usePolling, useSettled } from "./hooks";
import { PauseCard, titleOf, type CardActions } from "./PauseCard";
import type { Card, Pause, Status } from "./types";
import { useMissedDecision } from "./useMissedDecision";
import { When } from "./When";
import "./lists.css";

interface Filters {
  flow: string | null;
  kind: string | null;
}

interface Page {
  entries: { card: Card; flow_name: string; title: string }[];
  more: boolean;
}

const POLL_MS = 2000;
const actions = actionsFor(null);

export function Inbox({ data, trigger }: Props<Filters>) {
  return <Waiting key={JSON.stringify(data)} filters={data} open={(thread) => trigger("open", thread)} />;
}

function Waiting({ filters, open }: { filters: Filters; open: (thread: string) => void }) {
  const [number, setNumber] = useState(1);
  const [page, setPage] = useState<Page | null>(null);
  const [changes, setChanges] = useState(0);
  const [decided, setDecided] = useState<Pause | null>(null);
  const receipt = useRef<HTMLDivElement>(null);
  const refresh = () => setChanges((count) => count + 1);
  const cards = page?.entries.map((entry) => entry.card) ?? [];
  const missed = useMissedDecision(cards, refresh);
  const ready = useSettled(cards.map((card) => card.pause.id).join());

  usePolling(`${number} ${changes}`, POLL_MS, async (signal) => {
    const latest = await getJson<Page>("/run/inbox", { ...filters, page: number }, signal);
    if (latest.entries.length === 0 && number > 1) setNumber(number - 1);
    else setPage(latest);
  });

  const follow = async (pause: Pause, request: Promise<unknown>) => {
    setDecided(null);
    await missed.watch(pause, request);
    setDecided(pause);
    refresh();
    receipt.current?.focus({ preventScroll: true });
  };
  const cardActions: CardActions = {
    decide: (pause, choice) => follow(pause, actions.decide(pause, choice)),
    carryOn: (pause) => follow(pause, actions.carryOn(pause.thread, pause.checkpoint)),
    undo: (pause, effect, happened) => actions.undo(pause.thread, effect.id, happened).finally(refresh),
  };

  return (
    <div className="inbox stack">
      <div className="receipt" ref={receipt} tabIndex={-1} role="status">
        {decided && <Receipt key={decided.id} pause={decided} open={open} />}
        <Refusal reason={missed.reason} dismiss={missed.dismiss} />
      </div>
      {page?.entries.length === 0 && <Empty filtered={filters.flow !== null || filters.kind !== null} />}
      {page?.entries.map(({ card, flow_name, title }) => (
        <article key={card.pause.id} className="waiting">
          <div className="origin">
            <b className="verbatim">{flow_name}</b>
            <ThreadLink thread={card.pause.thread} open={open} title={t("Open the thread")}>
              {title || t("Untitled")}
            </ThreadLink>
            <small className="verbatim">
              {card.pause.owner} · <When time={card.pause.created_at} />
            </small>
          </div>
          <PauseCard card={card} actions={cardActions} ready={ready} />
        </article>
      ))}
      {page && (number > 1 || page.more) && (
        <nav className="row pager" aria-label={t("Pages")}>
          <button className="bl-button" disabled={number === 1} onClick={() => setNumber(number - 1)}>
            <ChevronLeft size="1em" aria-hidden />
            {t("Previous page")}
          </button>
          <span>{t("Page {number}", { number })}</span>
          <button className="bl-button" disabled={!page.more} onClick={() => setNumber(number + 1)}>
            {t("Next page")}
            <ChevronRight size="1em" aria-hidden />
          </button>
        </nav>
      )}
    </div>
  );
}

const OUTCOMES: Record<Status, string> = {
  running: phrase("The flow is running."),
  paused: phrase("The flow is waiting for another answer."),
  failed: phrase("The run failed."),
  done: phrase("The flow has finished."),
};

/** A decision is not yet an outcome: the price may have moved, or the tool may fail. This says what came of it. */
function Receipt({ pause, open }: { pause: Pause; open: (thread: string) => void }) {
  const [status, setStatus] = useState<Status>("running");
  usePolling(status === "running" ? pause.thread : null, 300, async (signal) => {
    setStatus((await actions.pulse(pause.thread, signal)).status);
  });
  return (
    <p className="note" data-tone={status === "failed" ? "error" : "accent"}>
      <Mark kind={status === "failed" ? "error" : "decision"} />
      <span className="verbatim">
        {t("Decided: {question}", { question: titleOf(pause) })} <b>{t(OUTCOMES[status])}</b>{" "}
        <ThreadLink thread={pause.thread} open={open}>
          {t("Open the thread")}
        </ThreadLink>
      </span>
    </p>
  );
}

function Empty({ filtered }: { filtered: boolean }) {
  return (
    <div className="empty stack">
      <Tray size={36} className="quiet" aria-hidden />
      <h2>{filtered ? t("Nothing waiting fits these filters") : t("Nothing is waiting")}</h2>
      <p className="quiet">
        {filtered
          ? t("Clear them to see every question.")
          : t(
              "When a flow needs an approval or an answer, its question appears here. To see one, send a message to a flow with an approval on the Run page.",
            )}
      </p>
    </div>
  );
}
