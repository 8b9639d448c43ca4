import { useEffect, useState, useSyncExternalStore } from "react";
import { type News, sharedFeed, subscribe, type Topic } from "./feed";

/**
 * Follows a topic, or nothing for null. `changes` rises with each news, the first included, and never starts over, so
 * fetch in an effect that depends on it. `news` is the latest about this topic, and undefined until there is some.
 */
export function useFeed(topic: Topic | null): { changes: number; news?: News } {
  const key = JSON.stringify(topic);
  const [heard, setHeard] = useState<{ changes: number; key?: string; news?: News }>({ changes: 0 });
  useEffect(() => {
    const wanted = JSON.parse(key) as Topic | null;
    if (wanted) return subscribe(wanted, (news) => setHeard(({ changes }) => ({ changes: changes + 1, key, news })));
  }, [key]);
  return { changes: heard.changes, news: heard.key === key ? heard.news : undefined };
}

const onDown = (hear: () => void) => sharedFeed().onDown(hear);

/** Whether the connection is lost, so that what the page shows may be old. It comes back by itself. */
export function useFeedIsDown(): boolean {
  return useSyncExternalStore(onDown, () => sharedFeed().isDown);
}
