/** A message from the moment it is sent until its thread shows it. One that is refused goes back into its box. */
import { useState } from "react";
import type { Accepted } from "../api/run";
import { messageOf } from "../shared";
import { kept } from "./kept";

/** A conversation is a thread, or a flow's thread that is yet to start. */
export const conversationOf = (flow: string, thread: string | null) => (thread ? `thread ${thread}` : `flow ${flow}`);

export const unsent = (conversation: string) => kept<string>("message", conversation);

interface Sent {
  text: string;
  /** Where the thread stood. Once it has moved on, it shows the message itself. */
  after: string | null;
  refusal?: string;
}

/** `head` is where the shown thread stands, or null while there is none to show. */
export function useOutbox(conversation: string, head: string | null) {
  const [all, setAll] = useState<ReadonlyMap<string, Sent>>(new Map());
  const put = (key: string, sent?: Sent) =>
    setAll((before) => {
      const after = new Map(before);
      if (sent) after.set(key, sent);
      else after.delete(key);
      return after;
    });

  const sent = all.get(conversation);
  const arrived = sent && !sent.refusal && head !== null && head !== sent.after;
  if (arrived) put(conversation);

  /** Resolves as `request` does, but keeps a refusal to itself and gives null. */
  async function send(text: string, request: () => Promise<Accepted>): Promise<Accepted | null> {
    const box = unsent(conversation);
    // Else it is one of the flow's examples.
    const typed = box.get() === text;
    if (typed) box.discard();
    put(conversation, { text, after: head });
    try {
      const accepted = await request();
      const started = conversationOf("", accepted.thread);
      if (started !== conversation) {
        put(conversation);
        put(started, { text, after: null });
        if (box.get()) unsent(started).set(box.get()!);
        box.discard();
      }
      return accepted;
    } catch (error) {
      if (typed) box.set([text, box.get()].filter(Boolean).join("\n"));
      put(conversation, { text, after: head, refusal: messageOf(error) });
      return null;
    }
  }
  return {
    sending: sent && !sent.refusal && !arrived ? sent.text : null,
    refusal: sent?.refusal ?? "",
    dismiss: () => put(conversation),
    send,
  };
}
