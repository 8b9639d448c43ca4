// @vitest-environment happy-dom
import { act, cleanup, renderHook, waitFor } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import { useRead } from "./useRead";

afterEach(cleanup);

function reading() {
  const asked: { resolve: (value: string) => void; reject: (error: Error) => void }[] = [];
  const load = () => new Promise<string>((resolve, reject) => asked.push({ resolve, reject }));
  const { result, rerender } = renderHook(([subject, version]) => useRead(subject, version, load), {
    initialProps: ["a", "0"],
  });
  const answer = (index: number, value: string) => act(async () => asked[index].resolve(value));
  return { asked, result, answer, show: (subject: string, version = "0") => rerender([subject, version]) };
}

test("a late answer for an old selection does not replace a newer one", async () => {
  const { result, answer, show } = reading();
  show("b");
  await answer(1, "B");
  await answer(0, "A");
  expect([result.current.value, result.current.last]).toEqual(["B", "B"]);
});

test("an answer counts only for the visit that asked for it", async () => {
  const { result, answer, show } = reading();
  await answer(0, "A");
  show("b");
  show("a");
  expect([result.current.value, result.current.last]).toEqual([undefined, "A"]);
});

test("changes during a request let it through, and make one more", async () => {
  const { asked, result, answer, show } = reading();
  for (const version of ["1", "2", "3"]) show("a", version);
  await answer(0, "first");
  expect(result.current).toMatchObject({ value: "first", version: "0" });
  await waitFor(() => expect(asked).toHaveLength(2));
  await answer(1, "second");
  expect([result.current.version, asked.length]).toEqual(["3", 2]);
});

test("a failure keeps what was shown, and goes with the next answer", async () => {
  const { asked, result, answer, show } = reading();
  await answer(0, "A");
  show("a", "1");
  await act(async () => asked[1].reject(new Error("down")));
  expect(result.current).toMatchObject({ value: "A", error: "down" });
  show("a", "2");
  await answer(2, "newer");
  expect(result.current).toMatchObject({ value: "newer", error: "" });
});
