/** A thread as the running app serves it. */
import { getJson, postJson } from "../shared";
import type { Source } from "./source";

/** `after` is told of every request that changes the thread, and deals with its outcome. */
export function liveSource(thread: string, after?: (request: Promise<unknown>, switched: boolean) => void): Source {
  const post = (action: string, body: object) => postJson(`/timeline/${action}`, { thread, ...body });
  return {
    overview: () => getJson("/timeline/overview", { thread }),
    rows: (offset, limit) => getJson("/timeline/rows", { thread, offset, limit }),
    find: (text, filter) => getJson("/timeline/find", { thread, text, filter }),
    point: (at) => getJson("/timeline/point", { thread, at }),
    compare: (left, right) => getJson("/timeline/compare", { thread, left, right }),
    modelCalls: (at) => getJson("/timeline/model-calls", { thread, at }),
    actions: after && {
      label: (id, change) => after(post("label", { id, ...change }), false),
      switchTo: (branch) => after(post("switch", { branch }), true),
      undo: (effect) => after(post("undo", { effect }), false),
    },
  };
}
