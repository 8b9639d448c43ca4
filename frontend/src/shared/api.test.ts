import { expect, test, vi } from "vitest";
import { get } from "../api/shell";
import { actAs, Unreachable } from "./api";

function answer(response: () => Promise<Response>) {
  const fetch = vi.fn<(url: string) => Promise<Response>>(response);
  vi.stubGlobal("fetch", fetch);
  return fetch;
}

test("a request names its tab's user, and escapes its fields", async () => {
  const fetch = answer(async () => Response.json({ Run: "运行" }));
  actAs("a&b");
  expect(await get("/shell/words", { language: "z/h" })).toEqual({ Run: "运行" });
  expect(fetch.mock.calls[0][0]).toBe("/api/shell/words?language=z%2Fh&as=a%26b");
});

test("a refusal carries the server's words, and is told from an app that does not answer", async () => {
  answer(async () => Response.json({ error: "no language 'x'" }, { status: 404 }));
  await expect(get("/shell/words", { language: "x" })).rejects.toStrictEqual(new Error("no language 'x'"));
  answer(() => Promise.reject(new TypeError("Failed to fetch")));
  await expect(get("/shell/words", { language: "x" })).rejects.toBeInstanceOf(Unreachable);
});

/** Checked by `tsc`, and never run. */
export async function misuses() {
  // @ts-expect-error no such route
  await get("/shell/word", { language: "zh" });
  // @ts-expect-error no such field
  await get("/shell/words", { language: "zh", region: "cn" });
  // @ts-expect-error not the route's result
  return (await get("/shell/words", { language: "zh" })) satisfies number;
}
