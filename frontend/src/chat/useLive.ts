import { useRef, useState } from "react";
import type { Actions } from "./actions";
import { usePolling } from "./hooks";
import type { Pulse, ShownThread } from "./types";

const RUNNING_MS = 80;
const IDLE_MS = 2000;
const REDRAW_PATIENCE_MS = 3000;

/**
 * Follows a thread: returns the text that its models are writing, and asks for a redraw when anything else changes.
 * It polls, because a browser allows six open streams to one host and a seventh tab would hang.
 */
export function useLive(thread: ShownThread | null, actions: Actions, redraw: () => void): Pulse | null {
  const [pulse, setPulse] = useState<Pulse | null>(null);
  const asked = useRef({ stamp: "", at: 0 });

  usePolling(
    thread && `${thread.id} ${thread.stamp}`,
    thread?.status === "running" ? RUNNING_MS : IDLE_MS,
    async (signal) => {
      const { id, stamp } = thread!;
      const latest = await actions.pulse(id, signal);
      if (signal.aborted) return;
      if (latest.stamp === stamp) return setPulse(latest);
      // A second request would restart the redraw that is under way.
      if (asked.current.stamp === stamp && Date.now() - asked.current.at < REDRAW_PATIENCE_MS) return;
      asked.current = { stamp, at: Date.now() };
      redraw();
    },
  );
  // The last text stays until the redraw brings the finished message, so that it neither blinks nor doubles.
  return pulse?.stamp === thread?.stamp ? pulse : null;
}
