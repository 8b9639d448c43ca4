/** For tests: the server's end of the feed. */
import { vi } from "vitest";
import type { News, Subscription } from "../api/shell";

export class FakeSocket {
  static readonly OPEN = 1;
  static all: FakeSocket[] = [];
  readyState = 0;
  isClosed = false;
  sent: Subscription[] = [];
  onopen?: () => void;
  onclose?: (event: { code: number }) => void;
  onmessage?: (event: { data: string }) => void;

  /** Call it before each test, which then starts with no feed. */
  static install(): void {
    FakeSocket.all = [];
    vi.stubGlobal("WebSocket", FakeSocket);
    vi.stubGlobal("branchlineFeeds", {});
  }

  static get last(): FakeSocket {
    return FakeSocket.all.at(-1)!;
  }

  constructor(public url: string) {
    FakeSocket.all.push(this);
  }

  send(text: string): void {
    this.sent.push(JSON.parse(text));
  }

  close(): void {
    this.isClosed = true;
  }

  open(): void {
    this.readyState = FakeSocket.OPEN;
    this.onopen?.();
  }

  /** With no news, a heartbeat. */
  tell(...news: News[]): void {
    this.onmessage?.({ data: JSON.stringify(news) });
  }

  drop(code = 1006): void {
    this.onclose?.({ code });
  }
}
