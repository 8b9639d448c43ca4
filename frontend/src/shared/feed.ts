/**
 * The tab's one WebSocket, on which it hears what has changed. web/topics.py says what each topic covers.
 *
 * A listener is called when its subscription has begun, after each change, and after each reconnection. Whoever fetches
 * after every call misses nothing. React components use `useFeed` and `useFeedIsDown`.
 */
import type { News, Subscription } from "../api/shell";
import { apiUrl } from "./api";

export type { News };
export type Topic = NonNullable<Subscription["topic"]>;

const RETRY_MS = [100, 500, 1000, 2000];
// The server closes with this code on signing out, which may be before the browser has dropped its cookie.
const TURNED_AWAY = 1008;
const TURNED_AWAY_MS = 1000;
// The server's heartbeat comes every 15 s.
const SILENCE_MS = 40_000;
// One page's components leave just before the next one's arrive.
const LINGER_MS = 2000;

export class Feed {
  isDown = false;
  private socket?: WebSocket;
  private subscribers = new Map<number, { topic: Topic; hear: (news: News) => void }>();
  private downListeners = new Set<(isDown: boolean) => void>();
  private lastId = 0;
  private failures = 0;
  private timer?: ReturnType<typeof setTimeout>;
  private lingering?: ReturnType<typeof setTimeout>;

  constructor(private url: string) {}

  /** Returns the way to stop. */
  subscribe(topic: Topic, hear: (news: News) => void): () => void {
    const id = ++this.lastId;
    this.subscribers.set(id, { topic, hear });
    clearTimeout(this.lingering);
    if (this.socket) this.send({ id, topic });
    else this.connect();
    return () => {
      if (!this.subscribers.delete(id)) return;
      this.send({ id });
      if (this.subscribers.size === 0) this.lingering = setTimeout(() => this.hangUp(), LINGER_MS);
    };
  }

  /** `hear` gets true for each connection that is lost or fails, and false once there is one again. */
  onDown(hear: (isDown: boolean) => void): () => void {
    this.downListeners.add(hear);
    return () => void this.downListeners.delete(hear);
  }

  private send(subscription: Subscription): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(subscription));
  }

  private connect(): void {
    const socket = (this.socket = new WebSocket(this.url));
    this.after(SILENCE_MS, () => this.retry());
    socket.onopen = () => this.subscribers.forEach(({ topic }, id) => this.send({ id, topic }));
    socket.onclose = ({ code }) => this.retry(code);
    socket.onmessage = ({ data }) => {
      this.failures = 0;
      this.after(SILENCE_MS, () => this.retry());
      if (this.isDown) this.setDown(false);
      for (const news of JSON.parse(data) as News[]) safely(() => this.subscribers.get(news.id)?.hear(news));
    };
  }

  private retry(code?: number): void {
    this.hangUp();
    const wait = code === TURNED_AWAY ? TURNED_AWAY_MS : RETRY_MS[Math.min(this.failures++, RETRY_MS.length - 1)];
    this.after(wait, () => this.connect());
    this.setDown(true);
  }

  private hangUp(): void {
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.socket = undefined;
  }

  private after(ms: number, act: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(act, ms);
  }

  private setDown(isDown: boolean): void {
    this.isDown = isDown;
    for (const hear of [...this.downListeners]) safely(() => hear(isDown));
  }
}

/** One listener's fault must not cost the others their news, which is sent only once. */
function safely(act: () => void): void {
  try {
    act();
  } catch (error) {
    console.error(error);
  }
}

/** Each bundle has its own copy of this module, so the feed of the tab's user is kept on the window. */
export function sharedFeed(): Feed {
  const feeds = ((globalThis as { branchlineFeeds?: Record<string, Feed> }).branchlineFeeds ??= {});
  const url = `${location.origin.replace(/^http/, "ws")}${apiUrl("/feed")}`;
  return (feeds[url] ??= new Feed(url));
}

export function subscribe(topic: Topic, hear: (news: News) => void): () => void {
  return sharedFeed().subscribe(topic, hear);
}
