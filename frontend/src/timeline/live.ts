/** A thread as the running app serves it. */
import { get, post } from "../api/timeline";
import { switchTo, undo } from "../chat/actions";
import type { Source } from "./source";

/** `after` is told of every request that changes the thread, and deals with its outcome. */
export function liveSource(thread: string, after?: (request: Promise<unknown>, switched: boolean) => void): Source {
  return {
    overview: () => get("/timeline/overview", { thread }),
    rows: (offset, limit) => get("/timeline/rows", { thread, offset, limit }),
    find: (text, filter) => get("/timeline/find", { thread, text, filter }),
    point: (at) => get("/timeline/point", { thread, at }),
    compare: (left, right) => get("/timeline/compare", { thread, left, right }),
    modelCalls: (at) => get("/timeline/model-calls", { thread, at }),
    toolCalls: (at) => get("/timeline/tool-calls", { thread, at }),
    actions: after && {
      label: (id, change) => after(post("/timeline/label", { thread, id, ...change }), false),
      switchTo: (branch) => after(switchTo(thread, branch), true),
      undo: (effect) => after(undo(thread, effect), false),
    },
  };
}
