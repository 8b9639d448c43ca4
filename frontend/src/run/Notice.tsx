import { useEffect, useEffectEvent } from "react";
import { Refusal } from "../chat/controls";

const SHOWN_MS = 10_000;

export interface Told {
  text: string;
  refused?: boolean;
}

/** A word in the corner, which goes by itself. */
export function Notice({ told, dismiss }: { told: Told | null; dismiss: () => void }) {
  const expire = useEffectEvent(dismiss);
  useEffect(() => {
    const timer = told ? setTimeout(() => expire(), SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [told]);
  return (
    <div className="notice" aria-live="polite">
      {told && (told.refused ? <Refusal reason={told.text} dismiss={dismiss} /> : <p className="note">{told.text}</p>)}
    </div>
  );
}
