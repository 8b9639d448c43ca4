import { t } from "../shared/words";
import { capitalised } from "./format";
import { FIRST_ITEMS, useFirst } from "./useFirst";
import "./messages.css";

const FIRST_CHARACTERS = 5000;

interface Props<Shown> {
  value: Shown;
  /** Hold nothing back, as in what someone is asked to approve. Otherwise a long value shows its beginning. */
  whole?: boolean;
}

/** Any JSON value, laid out for people who do not read JSON. */
export function Value({ value, whole }: Props<unknown>) {
  if (typeof value === "boolean") return <span>{value ? t("yes") : t("no")}</span>;
  if (value == null || value === "" || (typeof value === "object" && Object.keys(value).length === 0)) {
    return <span className="quiet">{t("empty")}</span>;
  }
  if (typeof value !== "object") return <Text value={String(value)} whole={whole} />;
  return Array.isArray(value) ? <List value={value} whole={whole} /> : <Table value={value} whole={whole} />;
}

function Text({ value, whole }: Props<string>) {
  const [shown, more] = useFirst(value, whole ? Infinity : FIRST_CHARACTERS);
  return (
    <span className="verbatim">
      {shown}
      {more}
    </span>
  );
}

function List({ value, whole }: Props<unknown[]>) {
  const [shown, more] = useFirst(value, whole ? Infinity : FIRST_ITEMS);
  return (
    <>
      <ul className="value-list">
        {shown.map((item, index) => (
          <li key={index}>
            <Value value={item} whole={whole} />
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

function Table({ value, whole }: Props<object>) {
  const [shown, more] = useFirst(Object.entries(value), whole ? Infinity : FIRST_ITEMS);
  return (
    <>
      <dl className="value-table">
        {shown.map(([name, item]) => (
          <div key={name}>
            <dt title={name}>{capitalised(name)}</dt>
            <dd>
              <Value value={item} whole={whole} />
            </dd>
          </div>
        ))}
      </dl>
      {more}
    </>
  );
}

/** A tool's result, which reaches the conversation as text even when it is a list or a mapping. */
export function Result({ text }: { text: string }) {
  return <Value value={parsed(text)} />;
}

function parsed(text: string): unknown {
  // JSON.parse would round a number with this many digits.
  if (!/^\s*[[{]/.test(text) || /\d{16}/.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
