import { useState } from "react";
import { t } from "../shared";
import type { Card, Pause } from "../api/run";

/** A card shows its own refusals. This keeps one in sight after the card has gone, as it does on a stale page. */
export function useMissedDecision(cards: Card[], refresh: () => void) {
  const [refused, setRefused] = useState<{ pause: string; why: string } | null>(null);

  function watch<Answer>(pause: Pause, request: Promise<Answer>): Promise<Answer> {
    setRefused(null);
    return request.catch((refusal: Error) => {
      setRefused({ pause: pause.id, why: refusal.message.replace(`pause ${pause.id}`, "the question") });
      refresh();
      throw refusal;
    });
  }
  const gone = refused !== null && cards.every((card) => card.pause.id !== refused.pause);
  const reason = gone ? t("Your decision was not applied: {reason}", { reason: refused.why }) : "";
  return { watch, reason, dismiss: () => setRefused(null) };
}
