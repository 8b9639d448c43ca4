import { CircleCheck, CirclePlay } from "lucide-react";
import { Mark, phrase, t, type Props } from "../shared";
import { ThreadLink } from "./controls";
import type { Status } from "./types";
import { When } from "./When";
import "./lists.css";

interface ThreadsData {
  threads: { id: string; title: string; status: Status; owner: string; updated_at: number }[];
  selected: string | null;
  user: string;
  more: boolean;
}

const STATUS_WORDS: Record<Status, string> = {
  paused: phrase("Waiting"),
  failed: phrase("Failed"),
  running: phrase("Running"),
  done: phrase("Finished"),
};

export function Threads({ data, trigger }: Props<ThreadsData>) {
  if (data.threads.length === 0) return <p className="quiet">{t("No threads yet. Your first message starts one.")}</p>;
  return (
    <nav className="threads" aria-label={t("Threads")}>
      {data.threads.map(({ id, title, status, owner, updated_at }) => (
        <ThreadLink
          key={id}
          thread={id}
          open={(thread) => trigger("open", thread)}
          aria-current={id === data.selected}
          title={title}
        >
          <StatusIcon status={status} />
          <span className="clipped">{title || t("Untitled")}</span>
          <small className="clipped">
            {t(STATUS_WORDS[status])} · <When time={updated_at} />
            {owner !== data.user && ` · ${owner}`}
          </small>
        </ThreadLink>
      ))}
      {data.more && (
        <button className="link" onClick={() => trigger("more", Date.now())}>
          {t("Show older threads")}
        </button>
      )}
    </nav>
  );
}

function StatusIcon({ status }: { status: Status }) {
  if (status === "paused" || status === "failed") return <Mark kind={status === "paused" ? "pause" : "error"} />;
  const Icon = status === "running" ? CirclePlay : CircleCheck;
  return <Icon className="quiet" size={15} aria-hidden />;
}
