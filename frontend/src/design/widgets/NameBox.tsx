import { useState } from "react";

interface Props {
  name: string;
  label: string;
  list?: string;
  /** Resolves to the reason if the name was refused. */
  onRename: (name: string) => Promise<string | null>;
}

/** A name is changed on Enter or on leaving the box: every reference follows, so half a name would do harm. */
export function NameBox({ name, label, list, onRename }: Props) {
  const [typing, setTyping] = useState<{ over: string; text: string; refusal?: string; sent?: boolean }>();
  if (typing && typing.over !== name) setTyping(undefined);
  const commit = async () => {
    if (!typing || typing.sent) return;
    if (typing.text.trim() === name) return setTyping(undefined);
    setTyping({ ...typing, sent: true });
    const refusal = await onRename(typing.text.trim());
    if (refusal) setTyping((now) => now && { ...now, refusal });
  };
  return (
    <div className="grow">
      <input
        className="bl-input name-box"
        list={list}
        spellCheck={false}
        aria-label={label}
        aria-invalid={Boolean(typing?.refusal)}
        data-own-undo={typing ? true : undefined}
        value={typing?.text ?? name}
        onChange={({ target }) => setTyping({ over: name, text: target.value })}
        onBlur={() => void commit()}
        onKeyDown={({ key, nativeEvent }) => {
          if (key === "Enter" && !nativeEvent.isComposing) void commit();
          if (key === "Escape") setTyping(undefined);
        }}
      />
      {typing?.refusal && (
        <p className="problem" data-severity="error" role="alert">
          {typing.refusal}
        </p>
      )}
    </div>
  );
}
