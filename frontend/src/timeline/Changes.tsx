/** Differences between states, and JSON that stays folded until it is asked for. */
import { useState } from "react";
import type { Change } from "../api/timeline";
import { capitalised } from "../chat/format";
import { useFirst } from "../chat/useFirst";
import { Value } from "../chat/Value";
import { t } from "../shared";

const place = (path: Change["path"]) =>
  capitalised(path.map((key) => (typeof key === "number" ? `#${key + 1}` : key)).join("/"));

const LONG_ENOUGH_TO_MARK = 40;
// In words and the gaps between them.
const CONTEXT = 14;

/** The part of a long text that differs from another, marked and with a few words around it. */
function Marked({ text, other }: { text: string; other: string }) {
  const words = new Intl.Segmenter(undefined, { granularity: "word" });
  const [own, others] = [text, other].map((whole) => Array.from(words.segment(whole), ({ segment }) => segment));
  const shortest = Math.min(own.length, others.length);
  let [head, tail] = [0, 0];
  while (head < shortest && own[head] === others[head]) head++;
  while (head + tail < shortest && own.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const end = own.length - tail;
  const before = (head > CONTEXT ? "…" : "") + own.slice(Math.max(0, head - CONTEXT), head).join("");
  const middle = own.slice(head, end).join("");
  const after = own.slice(end, end + CONTEXT).join("") + (tail > CONTEXT ? "…" : "");
  return (
    <span className="tl-text">
      {before}
      {middle && (before || after) ? <mark>{middle}</mark> : middle}
      {after}
    </span>
  );
}

function Cell({ value, other }: { value: unknown; other: unknown }) {
  const long = typeof value === "string" && typeof other === "string" && value.length >= LONG_ENOUGH_TO_MARK;
  return long ? <Marked text={value} other={other} /> : <Value value={value} />;
}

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
              <td>{change.kind === "added" ? absent : <Cell value={change.before} other={change.after} />}</td>
              <td>{change.kind === "removed" ? absent : <Cell value={change.after} other={change.before} />}</td>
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
