/** The chat of one thread: its messages, the reply being written, its open questions, and what can be done next. */
import { GitFork, History, SlidersHorizontal } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { Mark, t, type Props } from "../shared";
import { actionsFor, type Actions } from "./actions";
import { Composer, unsent } from "./Composer";
import { Refusal } from "./controls";
import { useFollowEnd, useRequest, useSettled } from "./hooks";
import { Ending, Welcome, Working } from "./LogParts";
import { Messages } from "./Messages";
import { PastCard, PauseCard, type CardActions } from "./PauseCard";
import { Rewritable } from "./Rewritable";
import { StateDialog } from "./StateDialog";
import type { Message, ShownFlow, ShownThread } from "./types";
import { useLive } from "./useLive";
import { useMissedDecision } from "./useMissedDecision";
import { useShowNow } from "./useShowNow";
import "./conversation.css";

interface ConversationData {
  flow: ShownFlow;
  thread: ShownThread | null;
  trial: string | null;
  presenter: boolean;
  height: string;
}

export function Conversation({ data, trigger }: Props<ConversationData>) {
  const { flow, thread, presenter } = data;
  const actions = actionsFor(data.trial, presenter);
  const [dialog, setDialog] = useState<"fork" | "start" | null>(null);
  const composer = useRef<HTMLTextAreaElement>(null);
  const { busy, error, setError, attempt } = useRequest();
  const { showNow, redraw } = useShowNow(flow.id, thread, trigger);
  const pulse = useLive(thread, actions, redraw);
  const log = useFollowEnd(`${thread?.id} ${thread?.checkpoint}`);
  const ready = useSettled(thread?.cards.map((card) => card.pause.id).join() ?? "");

  const thenShowNow = async (request: Promise<{ thread: string }>) => {
    showNow((await request).thread);
    setError("");
    composer.current?.focus({ preventScroll: true });
  };
  const act = (request: () => Promise<{ thread: string }>) => attempt(() => thenShowNow(request()));
  const send = async (text: string) => {
    // The service would refuse too, but in the command line's words.
    if (thread?.status === "paused") setError(t("Answer the question above first"));
    else if (thread?.status !== "running") return act(() => actions.send(flow.id, thread?.id ?? null, text));
    return false;
  };

  const missed = useMissedDecision(thread?.cards ?? [], redraw);
  const cardActions: CardActions = {
    decide: (pause, choice) => thenShowNow(missed.watch(pause, actions.decide(pause, choice))),
    carryOn: (pause) => thenShowNow(missed.watch(pause, actions.carryOn(pause.thread, pause.checkpoint))),
    undo: (pause, effect, happened) => actions.undo(pause.thread, effect.id, happened).finally(redraw),
  };
  const place = thread?.id ?? flow.id;
  const [lastPlace, setLastPlace] = useState(place);
  if (place !== lastPlace) {
    setLastPlace(place);
    setError("");
    missed.dismiss();
  }

  const rewritable = (message: Message, bubble: ReactNode) =>
    thread && message.id && message.role !== "tool" ? (
      <Rewritable
        text={message.content}
        rewrite={(text) => thenShowNow(actions.rewrite(thread.id, thread.checkpoint, message.id!, text))}
      >
        {bubble}
      </Rewritable>
    ) : (
      bubble
    );

  return (
    <div
      className="conversation"
      data-presenter={presenter}
      data-status={thread?.status}
      style={{ height: data.height }}
    >
      <div className="log" ref={log} role="log" aria-label={t("Conversation")} tabIndex={0}>
        <div className="stack">
          {!thread && <Welcome flow={flow} busy={busy} send={send} />}
          {thread && thread.earlier > 0 && (
            <button className="link" onClick={() => trigger("earlier", Date.now())}>
              {t("Show earlier messages ({count})", { count: thread.earlier })}
            </button>
          )}
          {thread && <Messages key={thread.id} messages={thread.messages} plain={presenter} around={rewritable} />}
          {thread?.current && thread.status === "running" && <Working pulse={pulse} />}
          {thread?.cards.map((card, index) =>
            thread.current ? (
              <PauseCard key={card.pause.id} card={card} actions={cardActions} ready={ready} plain={presenter} />
            ) : (
              <PastCard key={index} pause={card.pause}>
                <button
                  className="bl-button bl-primary"
                  disabled={busy}
                  onClick={() => act(() => actions.fork(thread.id, thread.checkpoint))}
                >
                  <GitFork size="1em" aria-hidden />
                  {t("Decide differently")}
                </button>
                <small>{t("Asks again on a new branch.")}</small>
              </PastCard>
            ),
          )}
          {thread?.current && thread.cards.length === 0 && (
            <Ending
              thread={thread}
              busy={busy}
              carryOn={() => act(() => actions.carryOn(thread.id, thread.checkpoint))}
            />
          )}
        </div>
      </div>
      <Refusal reason={error} dismiss={() => setError("")} />
      <Refusal reason={missed.reason} dismiss={missed.dismiss} />
      {thread && !thread.current ? (
        <div className="past-bar" role="region" aria-label={t("An earlier point")}>
          <span className="past-words">
            <History size="1.1em" aria-hidden />
            {thread.branch_end ? t("This is another branch.") : t("This is an earlier point.")}
          </span>
          {thread.branch_end ? (
            <button
              className="bl-button"
              disabled={busy}
              onClick={() => act(() => actions.switchTo(thread.id, thread.branch))}
            >
              {t("Carry on here")}
            </button>
          ) : null}
          <button className="bl-button" onClick={() => setDialog("fork")}>
            <Mark kind="fork" />
            {t("Fork from here")}
          </button>
          <button className="bl-button bl-primary" onClick={() => showNow(thread.id)}>
            {t("Back to now")}
          </button>
        </div>
      ) : (
        <div className="bottom">
          <Composer
            ref={composer}
            conversation={place}
            status={thread?.status ?? "done"}
            send={send}
            stop={() => act(() => actions.stop(thread!.id))}
          />
          {!thread && flow.has_fields && (
            <button
              className="bl-button"
              aria-label={t("Start with values")}
              title={t("Start with values")}
              onClick={() => setDialog("start")}
            >
              <SlidersHorizontal size="1em" aria-hidden />
            </button>
          )}
          {thread && (
            <button
              className="bl-button"
              aria-label={t("Fork from here")}
              title={t("Fork from here")}
              disabled={thread.status === "running"}
              onClick={() => setDialog("fork")}
            >
              <Mark kind="fork" />
            </button>
          )}
        </div>
      )}
      {dialog === "fork" && thread && (
        <ForkDialog
          thread={thread}
          actions={actions}
          plain={presenter}
          forked={thenShowNow}
          close={() => setDialog(null)}
        />
      )}
      {dialog === "start" && (
        <StateDialog
          title={t("Start with values")}
          explanation={t("The flow starts with these fields, and with the message if you have written one.")}
          confirm={t("Start")}
          plain={presenter}
          load={() => actions.startForm(flow.id)}
          submit={(edit) =>
            thenShowNow(actions.send(flow.id, null, unsent.get(place) ?? "", edit)).then(() => unsent.delete(place))
          }
          close={() => setDialog(null)}
        />
      )}
    </div>
  );
}

interface ForkDialogProps {
  thread: ShownThread;
  actions: Actions;
  plain: boolean;
  forked: (request: Promise<{ thread: string }>) => Promise<void>;
  close: () => void;
}

function ForkDialog({ thread, actions, plain, forked, close }: ForkDialogProps) {
  // The thread may move on while the dialog is open; the fork starts where it was opened.
  const [{ id, checkpoint }] = useState(thread);
  return (
    <StateDialog
      title={t("Fork from here")}
      explanation={t("A new branch runs on from this point, with any changes that you make. The old branch is kept.")}
      confirm={t("Fork")}
      plain={plain}
      load={() => actions.forkForm(id, checkpoint)}
      submit={(edit) => forked(actions.fork(id, checkpoint, edit))}
      close={close}
    />
  );
}
