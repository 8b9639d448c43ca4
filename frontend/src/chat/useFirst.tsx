import { useState } from "react";
import { t } from "../shared/words";
import "./messages.css";

export const FIRST_ITEMS = 30;

/** The beginning of a long list or text, and a button that shows more of it. */
export function useFirst<Items extends unknown[] | string>(items: Items, first = FIRST_ITEMS) {
  const [count, setCount] = useState(first);
  const more = items.length > count && (
    <button type="button" className="show-more" onClick={() => setCount(count * 4)}>
      {t("Show more ({n} left)", { n: items.length - count })}
    </button>
  );
  return [items.slice(0, count) as Items, more] as const;
}
