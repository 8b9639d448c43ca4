import { ArrowUp, Square } from "lucide-react";
import { useState, type Ref } from "react";
import { t } from "../shared";
import { Form, TextBox } from "./controls";
import type { Status } from "./types";

interface ComposerProps {
  /** Each conversation keeps its own unsent text. */
  conversation: string;
  status: Status;
  send: (text: string) => Promise<boolean>;
  stop: () => void;
  ref: Ref<HTMLTextAreaElement>;
}

export const unsent = new Map<string, string>();

export function Composer({ conversation, status, send, stop, ref }: ComposerProps) {
  const [, redraw] = useState("");
  const text = unsent.get(conversation) ?? "";
  const setText = (typed: string) => {
    unsent.set(conversation, typed);
    redraw(`${conversation} ${typed}`);
  };
  const takesMessages = status === "done" || status === "failed";
  const submit = async () => {
    if (!text.trim()) return;
    // Only what was sent is cleared: the person may have typed on.
    if (await send(text)) setText((unsent.get(conversation) ?? "").replace(text, ""));
  };
  return (
    <Form className="composer" onSubmit={submit}>
      <TextBox
        ref={ref}
        aria-label={t("Message")}
        placeholder={status === "paused" ? t("Answer the question above first") : t("Write a message")}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {status === "running" ? (
        <button key="stop" type="button" className="bl-button" onClick={(event) => event.detail < 2 && stop()}>
          <Square size="0.85em" aria-hidden />
          {t("Stop")}
        </button>
      ) : (
        <button className="bl-button bl-primary" aria-label={t("Send")} disabled={!takesMessages || !text.trim()}>
          <ArrowUp size="1.15em" aria-hidden />
        </button>
      )}
    </Form>
  );
}
