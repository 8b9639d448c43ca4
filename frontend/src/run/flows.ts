/** The flow files and the model settings, kept current by the feed. */
import { get } from "../api/run";
import { useFeed } from "../shared";
import { useFollowed } from "./useRead";

export function useFlows() {
  return useFollowed({ kind: "flows" }, "", (signal) => get("/run/flows", {}, signal));
}

export function useFlow(flow: string | null, draft = false) {
  const topic = flow === null ? null : draft ? ({ kind: "draft", flow } as const) : ({ kind: "flows" } as const);
  return useFollowed(topic, String(flow), (signal) => get("/run/flow", { flow: flow!, draft }, signal));
}

/** Whether demo rules stand in for a model. Undefined until that is known. */
export function useScripted(): boolean | undefined {
  return useFeed({ kind: "models" }).news?.scripted;
}
