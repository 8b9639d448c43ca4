/** Inputs that follow from a field's type. A draft holds only the texts that the person has touched. */
import { useId } from "react";
import { t } from "../shared";
import { TextBox } from "./controls";
import { capitalised } from "./format";
import type { FormField } from "../api/run";

export type Draft = [field: string, text: string][];

const textOf = (field: FormField, draft: Draft) => draft.find(([name]) => name === field.name)?.[1] ?? field.text;

/** Each field as JSON text: all of them, or only those that differ from where they started. */
export function encode(fields: FormField[], draft: Draft, which: "all" | "changed"): Record<string, string> {
  const filled = fields.map((field) => ({ field, text: textOf(field, draft) }));
  return Object.fromEntries(
    filled
      .filter(({ field, text }) => which === "all" || text !== field.text)
      .map(({ field, text }) => [field.name, asJson(field, text)]),
  );
}

function asJson(field: FormField, text: string): string {
  if (field.optional && text.trim() === "") return "null";
  if (field.control === "text") return JSON.stringify(text);
  // A number box lets through "007" and ".5", which JSON does not.
  return field.control === "number" ? text.replace(/^(-?)0*(?=\d)/, "$1").replace(/^(-?)\./, "$10.") : text;
}

interface FieldsProps {
  fields: FormField[];
  draft: Draft;
  onChange: (draft: Draft) => void;
  autoFocus?: boolean;
}

export function Fields({ fields, draft, onChange, autoFocus = false }: FieldsProps) {
  return (
    <div className="fields">
      {fields.map((field, index) => (
        <Field
          key={field.name}
          field={field}
          text={textOf(field, draft)}
          onChange={(text) => onChange([...new Map(draft).set(field.name, text)])}
          autoFocus={autoFocus && index === 0}
        />
      ))}
    </div>
  );
}

interface FieldProps {
  field: FormField;
  text: string;
  onChange: (text: string) => void;
  autoFocus: boolean;
}

function Field(props: FieldProps) {
  const { field } = props;
  const id = useId();
  const notes = [field.description, range(field), field.control === "json" && "JSON", field.optional && t("optional")];
  const hint = notes.filter(Boolean).join(" · ");
  return (
    <div className="field" data-wide={field.control === "json" || /\n|.{40}/.test(field.text)}>
      <label htmlFor={id} title={field.name}>
        {capitalised(field.name)}
      </label>
      <Control {...props} id={id} hintId={hint ? `${id}-hint` : undefined} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

function range({ minimum, maximum }: FormField): string {
  if (minimum !== null && maximum !== null) return t("{minimum} to {maximum}", { minimum, maximum });
  if (minimum !== null) return t("at least {minimum}", { minimum });
  return maximum !== null ? t("at most {maximum}", { maximum }) : "";
}

function Control({ field, text, onChange, autoFocus, id, hintId }: FieldProps & { id: string; hintId?: string }) {
  const named = { id, autoFocus, "aria-describedby": hintId };
  const typed = {
    ...named,
    value: text,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  switch (field.control) {
    case "switch":
      return (
        <input
          type="checkbox"
          {...named}
          checked={text === "true"}
          onChange={() => onChange(String(text !== "true"))}
        />
      );
    case "number":
      return (
        <input
          type="number"
          className="bl-input"
          {...typed}
          step={field.whole ? 1 : "any"}
          required={!field.optional}
        />
      );
    case "choice":
      return (
        <select className="bl-input" {...typed}>
          {field.optional && <option value="">{t("Leave empty")}</option>}
          {!field.optional && field.text === "" && <option value="">{t("Choose…")}</option>}
          {field.options.map((option) => (
            <option key={option.text} value={option.text}>
              {option.label}
            </option>
          ))}
        </select>
      );
    case "json":
      return <textarea className="bl-input code" {...typed} rows={1} spellCheck={false} />;
    case "text":
      // Where the text already has lines, Enter must add one and not approve it.
      return field.text.includes("\n") ? <textarea className="bl-input" {...typed} /> : <TextBox {...typed} />;
  }
}
