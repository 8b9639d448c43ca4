/** Differences between states, and the ways to keep long data short until it is asked for. */
import { useState } from "react";
import { capitalised } from "../chat/format";
import { Value } from "../chat/Value";
import { t } from "../shared";
import type { Change } from "./source";

const FIRST_BATCH = 30;

/** The first items of a long list, and a button that shows more of them. */
export function useFirst<Item>(items: Item[]) {
  const [count, setCount] = useState(FIRST_BATCH);
  const more = items.length > count && (
    <button type="button" className="tl-link" onClick={() => setCount(count * 4)}>
      {t("Show more ({n} left)", { n: items.length - count })}
    </button>
  );
  return [items.slice(0, count), more] as const;
}

const place = (path: Change["path"]) => capitalised(path.map((key) => (typeof key === "number" ? `#${key + 1}` : key)).join("/"));

interface ChangesProps {
  changes: Change[];
  before: string;
  after: string;
}

export function Changes({ changes, before, after }: ChangesProps) {
  const [shown, more] = useFirst(changes);
  const absent = <span className="tl-muted">—</span>;
  return (
    <>
      <table className="tl-changes">
        <thead>
          <tr>
            <th scope="col">{t("Field")}</th>
            <th scope="col">{before}</th>
            <th scope="col">{after}</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((change) => (
            <tr key={JSON.stringify(change.path)}>
              <th scope="row">{place(change.path)}</th>
              <td>{change.kind === "added" ? absent : <Value value={change.before} />}</td>
              <td>{change.kind === "removed" ? absent : <Value value={change.after} />}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

export function RawJson({ summary, value }: { summary: string; value: unknown }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {open && <pre>{JSON.stringify(value, null, 2)}</pre>}
    </details>
  );
}
