// @vitest-environment happy-dom
import { act, cleanup, renderHook } from "@testing-library/react";
import { useLayoutEffect } from "react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { newThread, nowOf, placeOf, usePlace } from "./place";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  cleanup();
  vi.useRealTimers();
});

function open(address: string, user: string = crypto.randomUUID()) {
  history.replaceState({}, "", address);
  const pushes = vi.spyOn(history, "pushState");
  const { result, unmount } = renderHook(() => usePlace(user, "likely"));
  const go: (typeof result.current)[1] = (...move) => act(() => result.current[1](...move));
  return { place: () => result.current[0], go, pushes, unmount };
}

function arriveAt(address: string) {
  history.replaceState({}, "", address);
  act(() => void dispatchEvent(new PopStateEvent("popstate")));
}

test("a link names a thread, a point, a tab and presenter mode, and what makes no sense is ignored", () => {
  const place = { flow: null, thread: "a/b &c", at: "p", tab: "audit", presenter: true };
  expect(placeOf("?thread=a%2Fb+%26c&at=p&tab=audit&present")).toEqual(place);
  expect(placeOf("?flow=f&thread=&at=p&tab=nope")).toEqual({ ...newThread("f"), tab: "graph", presenter: false });
});

test("a move is one entry in the history, keeps the mode, and going nowhere is none", () => {
  const { go, pushes } = open("/run?thread=a&at=p&present=1");
  go(nowOf("b&c"));
  go(nowOf("b&c"));
  expect([location.search, pushes.mock.calls.length]).toEqual(["?thread=b%26c&present=1", 1]);
});

test("a bare address leads to where this user last was, else to the likely flow, without a new entry", () => {
  open("/run?thread=mine&at=p", "ann").unmount();
  const again = open("/run", "ann");
  expect([again.place().thread, location.search]).toEqual(["mine", "?thread=mine"]);
  again.unmount();
  const other = open("/run", "bob");
  expect([location.search, other.pushes.mock.calls]).toEqual(["?flow=likely", []]);
});

test("a held arrow key moves the page at once and makes one entry", () => {
  const { place, go, pushes } = open("/run?thread=t");
  for (const at of ["1", "2", "3"]) {
    go({ at }, "scrub");
    vi.advanceTimersByTime(100);
  }
  expect(place().at).toBe("3");
  vi.runAllTimers();
  expect([location.search, pushes.mock.calls.length]).toEqual(["?thread=t&at=3", 1]);
});

test("a point that was still to be written gets its entry before the next move", () => {
  const { go, pushes } = open("/run?thread=t");
  go({ at: "1" }, "scrub");
  go(nowOf("u"));
  vi.runAllTimers();
  expect(pushes.mock.calls.map((call) => call[2])).toEqual(["/run?thread=t&at=1", "/run?thread=u"]);
});

test("Back wins over a point that was still to be written", () => {
  const { place, go } = open("/run?thread=t");
  for (const at of ["1", "2"]) go({ at }, "scrub");
  arriveAt("/run?thread=t");
  vi.runAllTimers();
  expect([place().at, location.search]).toEqual([null, "?thread=t"]);
});

test("Back is not missed while the page is still mounting", () => {
  history.replaceState({}, "", "/run?thread=later");
  const { result } = renderHook(() => {
    useLayoutEffect(() => history.replaceState({}, "", "/run?thread=earlier"), []);
    return usePlace("cy", null);
  });
  expect(result.current[0].thread).toBe("earlier");
});

test("another page's address is neither read nor written", () => {
  const { place, go } = open("/run?thread=t");
  arriveAt("/inbox?flow=hotel");
  expect(place().thread).toBe("t");
  go(nowOf("late"));
  expect(location.pathname + location.search).toBe("/inbox?flow=hotel");
});
