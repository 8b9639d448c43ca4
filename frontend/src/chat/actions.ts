/** What a person can do to a thread. Each call resolves once the request is accepted; the run goes on behind it. */
import { getJson, postJson } from "../shared";
import type { Choice, FormField, Pause, Pulse } from "./types";

/** Changed fields as JSON texts, or the whole state as one. Python parses them, since it keeps all 64 bits. */
export type StateEdit = { values: Record<string, string> } | { raw: string };

export interface StateForm {
  fields: FormField[];
  /** The conversation as JSON text, or null before a first run. */
  messages: string | null;
  flow_changed: boolean;
  has_effects: boolean;
}

export type Actions = ReturnType<typeof actionsFor>;

/** `trial` names a draft that is being tried, with its own workspace. With `demo`, a new thread is a disposable one. */
export function actionsFor(trial: string | null, demo = false) {
  const post = (path: string, body: object) => postJson<{ thread: string }>(`/run/${path}`, { ...body, trial });
  return {
    send: (flow: string, thread: string | null, message: string, edit?: StateEdit) =>
      post("send", { flow, thread, message, demo, ...edit }),
    decide: (pause: Pause, choice: Choice) => post("decide", { thread: pause.thread, pause: pause.id, ...choice }),
    carryOn: (thread: string, at: string) => post("continue", { thread, at }),
    stop: (thread: string) => post("stop", { thread }),
    switchTo: (thread: string, branch: string) => post("switch", { thread, branch }),
    fork: (thread: string, at: string, options?: StateEdit & { latest: boolean; again: boolean }) =>
      post("fork", { thread, at, ...options }),
    rewrite: (thread: string, at: string, id: string, text: string) => post("rewrite", { thread, at, id, text }),
    undo: (thread: string, effect: number, happened?: boolean) => post("undo", { thread, effect, happened }),
    pulse: (thread: string, signal: AbortSignal) => getJson<Pulse>("/run/pulse", { thread, trial }, signal),
    forkForm: (thread: string, at: string) => getJson<StateForm>("/run/fork-form", { thread, at, trial }),
    startForm: (flow: string) => getJson<StateForm>("/run/start-form", { flow, trial }),
  };
}
