import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { messageOf, useFeed, type Topic } from "../shared";

// While changes keep coming, a slow read leaves the server as much time for the run as it takes itself.
const LONGEST_REST_MS = 500;

export interface Read<Value> {
  /** The answer for this subject. It stays while a newer one loads, or fails to. */
  value?: Value;
  /** The last answer, whichever subject it was for. */
  last?: Value;
  /** The version at which the last answer was asked for. */
  version?: string;
  error: string;
}

/**
 * Reads `subject`, and again whenever `version` changes; null reads nothing. A new subject abandons the request for the
 * old one. Changes that come during a request make one more, so a stream of them cannot keep every answer away.
 */
export function useRead<Value>(
  subject: string | null,
  version: string,
  load: (signal: AbortSignal) => Promise<Value>,
): Read<Value> {
  // Coming back to a subject is a new turn, for which its old answer will not do.
  const turn = useMemo(() => ({ subject }), [subject]);
  const [answer, setAnswer] = useState<{ turn: object; version: string; value: Value }>();
  const [failure, setFailure] = useState<{ turn: object; error: string }>();
  const begin = useEffectEvent((signal: AbortSignal) => ({ version, loading: load(signal) }));
  const read = useRef(() => {});

  useEffect(() => {
    if (turn.subject === null) return;
    const abandoned = new AbortController();
    const { signal } = abandoned;
    let [busy, again] = [false, false];
    const run = async () => {
      again = busy;
      if (busy || signal.aborted) return;
      busy = true;
      const [started, { version, loading }] = [Date.now(), begin(signal)];
      try {
        const value = await loading;
        if (signal.aborted) return;
        setAnswer({ turn, version, value });
        setFailure(undefined);
      } catch (error) {
        if (!signal.aborted) setFailure({ turn, error: messageOf(error) });
      }
      if (again) await new Promise((resolve) => setTimeout(resolve, Math.min(Date.now() - started, LONGEST_REST_MS)));
      busy = false;
      if (again) void run();
    };
    read.current = run;
    return () => abandoned.abort();
  }, [turn]);
  useEffect(() => void read.current(), [turn, version]);

  return {
    value: answer?.turn === turn ? answer.value : undefined,
    last: answer?.value,
    version: answer?.version,
    error: failure?.turn === turn ? failure.error : "",
  };
}

/** Reads `subject` after each news of a topic. The first news comes when the subscription begins. */
export function useFollowed<Value>(
  topic: Topic | null,
  subject: string,
  load: (signal: AbortSignal) => Promise<Value>,
): Read<Value> {
  const { changes, news } = useFeed(topic);
  return useRead(news ? subject : null, String(changes), load);
}
