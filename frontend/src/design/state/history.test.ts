import { expect, test, vi } from "vitest";
import { History } from "./history";

function undoAll(history: History<number>): number[] {
  const steps = [];
  while (history.offers.canUndo) steps.push(history.travel("undo", -1)!);
  return steps;
}

test("undo and redo retrace the steps, and a new change ends the redo", () => {
  const history = new History<string>();
  history.record("a");
  history.record("b");
  expect([history.travel("undo", "c"), history.travel("undo", "b"), history.travel("undo", "a")]).toEqual([
    "b",
    "a",
    undefined,
  ]);
  expect(history.travel("redo", "a")).toBe("b");
  history.record("b");
  expect(history.offers).toEqual({ canUndo: true, canRedo: false });
});

test("keys in one box are one step, until a pause or another box", () => {
  const [history, now] = [new History<number>(), vi.spyOn(performance, "now")];
  const keys = [0, 900, 1800, 3000].map((at) => [at, "name"] as const);
  for (const [at, box] of [...keys, [3001, "text"] as const]) {
    now.mockReturnValue(at);
    history.record(at, box);
  }
  expect(undoAll(history)).toEqual([3001, 3000, 0]);
});

test("typing straight after an undo can itself be undone", () => {
  const history = new History<number>();
  history.record(1, "name");
  history.travel("undo", 2);
  history.record(1, "name");
  expect(undoAll(history)).toEqual([1]);
});

test("only the last 200 steps are kept", () => {
  const history = new History<number>();
  for (let step = 1; step <= 250; step++) history.record(step);
  const steps = undoAll(history);
  expect([steps.length, steps.at(-1)]).toEqual([200, 51]);
});
