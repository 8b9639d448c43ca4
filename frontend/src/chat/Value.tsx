import { t } from "../shared/words";
import { capitalised } from "./format";
import "./messages.css";

/** Any JSON value, laid out for people who do not read JSON. */
export function Value({ value }: { value: unknown }) {
  if (typeof value === "boolean") return <span>{value ? t("yes") : t("no")}</span>;
  if (value == null || value === "" || (typeof value === "object" && Object.keys(value).length === 0)) {
    return <span className="quiet">{t("empty")}</span>;
  }
  if (typeof value !== "object") return <span className="verbatim">{String(value)}</span>;
  if (Array.isArray(value)) {
    return (
      <ul className="value-list">
        {value.map((item, index) => (
          <li key={index}>
            <Value value={item} />
          </li>
        ))}
      </ul>
    );
  }
  return (
    <dl className="value-table">
      {Object.entries(value).map(([name, item]) => (
        <div key={name}>
          <dt title={name}>{capitalised(name)}</dt>
          <dd>
            <Value value={item} />
          </dd>
        </div>
      ))}
    </dl>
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
