/** The rules of `service.comparison`, for a file that has no server to ask. A browser test holds the two together. */
import type { Change } from "../api/timeline";

const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;

function entriesOf(value: object): Map<string | number, unknown> {
  return new Map<string | number, unknown>(Array.isArray(value) ? value.entries() : Object.entries(value));
}

export function changesBetween(before: unknown, after: unknown, path: Change["path"] = []): Change[] {
  if (before === after) return [];
  if (!isContainer(before) || !isContainer(after) || Array.isArray(before) !== Array.isArray(after)) {
    return [{ path, kind: "changed", before, after }];
  }
  const [old, fresh] = [entriesOf(before), entriesOf(after)];
  return [...new Set([...old.keys(), ...fresh.keys()])].flatMap((key): Change[] => {
    if (!fresh.has(key)) return [{ path: [...path, key], kind: "removed", before: old.get(key)!, after: null }];
    if (!old.has(key)) return [{ path: [...path, key], kind: "added", before: null, after: fresh.get(key)! }];
    return changesBetween(old.get(key), fresh.get(key), [...path, key]);
  });
}

/** How many leading items two lists have in common. */
export function sharedLength(left: unknown[], right: unknown[]): number {
  const first = left.findIndex((item, index) => index >= right.length || changesBetween(item, right[index]).length > 0);
  return first < 0 ? left.length : first;
}
