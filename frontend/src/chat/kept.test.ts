// @vitest-environment happy-dom
import { expect, test, vi } from "vitest";
import { keepFor, kept } from "./kept";

async function afterReload() {
  vi.resetModules();
  return import("./kept");
}

test("a text outlives a reload until it is discarded", async () => {
  kept<string>("card", "1").set("typed");
  expect((await afterReload()).kept("card", "1").get()).toBe("typed");
  kept("card", "1").discard();
  expect((await afterReload()).kept("card", "1").get()).toBeUndefined();
});

test("it is kept for the user who typed it, even if it is written after another has taken over", () => {
  keepFor("ann");
  const anns = kept<string>("message");
  keepFor("bob");
  anns.set("private");
  expect(kept("message").get()).toBeUndefined();
  keepFor("ann");
  expect(kept("message").get()).toBe("private");
});

test("without storage it lasts as long as the page", () => {
  const refuse = () => {
    throw new Error("forbidden");
  };
  vi.stubGlobal("sessionStorage", { getItem: refuse, setItem: refuse, removeItem: refuse });
  expect(kept("other").get()).toBeUndefined();
  kept<string>("other").set("typed");
  expect(kept("other").get()).toBe("typed");
});
