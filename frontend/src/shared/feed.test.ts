// @vitest-environment happy-dom
import { act, cleanup, renderHook } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { actAs } from "./api";
import { subscribe, type Topic } from "./feed";
import { FakeSocket } from "./testing";
import { useFeed, useFeedIsDown } from "./useFeed";

const INBOX: Topic = { kind: "inbox" };
const FLOWS: Topic = { kind: "flows" };

beforeEach(() => {
  vi.useFakeTimers();
  FakeSocket.install();
});
afterEach(() => {
  cleanup();
  vi.useRealTimers();
});

test("subscribers share one socket, and each hears only its own news", () => {
  const [inbox, flows] = [vi.fn(), vi.fn()];
  subscribe(INBOX, inbox);
  FakeSocket.last.open();
  subscribe(FLOWS, flows);
  FakeSocket.last.tell({ id: 1, waiting: 3 });
  expect(FakeSocket.all).toHaveLength(1);
  expect(FakeSocket.last.sent).toEqual([
    { id: 1, topic: INBOX },
    { id: 2, topic: FLOWS },
  ]);
  expect([inbox.mock.calls, flows.mock.calls]).toEqual([[[{ id: 1, waiting: 3 }]], []]);
});

test("another bundle's copy of the module uses the same socket, and another user's does not", async () => {
  subscribe(INBOX, vi.fn());
  vi.resetModules();
  (await import("./feed")).subscribe(FLOWS, vi.fn());
  expect(FakeSocket.all).toHaveLength(1);
  actAs("ann");
  subscribe(INBOX, vi.fn());
  actAs("");
  expect(FakeSocket.last.url).toMatch(/^ws:.*\/api\/feed\?as=ann$/);
});

test("after a drop it keeps trying, and subscribes again to just what is still wanted", () => {
  const stop = subscribe(FLOWS, vi.fn());
  subscribe(INBOX, vi.fn());
  FakeSocket.last.open();
  for (let drops = 1; drops <= 6; drops++) {
    FakeSocket.last.drop();
    vi.advanceTimersByTime(2000);
    expect(FakeSocket.all).toHaveLength(drops + 1);
  }
  stop();
  FakeSocket.last.open();
  expect(FakeSocket.last.sent).toEqual([{ id: 2, topic: INBOX }]);
});

test("heartbeats keep a quiet socket, and silence replaces it", () => {
  subscribe(INBOX, vi.fn());
  FakeSocket.last.open();
  for (let beat = 0; beat < 10; beat++) {
    vi.advanceTimersByTime(15_000);
    FakeSocket.last.tell();
  }
  expect(FakeSocket.all).toHaveLength(1);
  vi.advanceTimersByTime(41_000);
  expect(FakeSocket.all.map((socket) => socket.isClosed)).toEqual([true, false]);
});

test("the socket outlasts a change of page, and closes for good once nobody listens", () => {
  subscribe(INBOX, vi.fn())();
  const stop = subscribe(FLOWS, vi.fn());
  vi.advanceTimersByTime(5000);
  expect(FakeSocket.last.isClosed).toBe(false);
  stop();
  vi.advanceTimersByTime(100_000);
  expect(FakeSocket.all.map((socket) => socket.isClosed)).toEqual([true]);
});

test("a listener that throws costs the next one nothing", () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const next = vi.fn();
  subscribe(INBOX, () => JSON.parse("{"));
  subscribe(FLOWS, next);
  FakeSocket.last.tell({ id: 1 }, { id: 2 });
  expect(next).toHaveBeenCalledOnce();
});

test("a page is told to fetch once it is subscribed and again after a drop, so no change falls in between", () => {
  const { result } = renderHook(() => [useFeed(INBOX).changes, useFeedIsDown()]);
  act(() => FakeSocket.last.open());
  expect(result.current).toEqual([0, false]);
  act(() => FakeSocket.last.tell({ id: 1 }));
  expect(result.current).toEqual([1, false]);
  act(() => FakeSocket.last.drop());
  expect(result.current).toEqual([1, true]);
  vi.advanceTimersByTime(100);
  FakeSocket.last.open();
  act(() => FakeSocket.last.tell({ id: 1 }));
  expect(result.current).toEqual([2, false]);
});

test("one thread's news is never shown for the next", () => {
  const { result, rerender } = renderHook((thread) => useFeed({ kind: "progress", thread }), { initialProps: "a" });
  const news = { id: 1, progress: { nodes: ["chat"], text: { chat: "Hel" } } };
  act(() => FakeSocket.last.tell(news));
  expect(result.current.news).toEqual(news);
  rerender("b");
  act(() => FakeSocket.last.tell(news));
  expect(result.current).toEqual({ changes: 1, news: undefined });
});
