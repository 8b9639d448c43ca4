import { Check, X, type LucideIcon } from "lucide-react";
import { useState, type ButtonHTMLAttributes } from "react";
import { t } from "../shared";

const LONGEST_NAME = 80;

type IconButtonProps = { icon: LucideIcon; label: string } & ButtonHTMLAttributes<HTMLButtonElement>;

/** A button that shows its icon, and its children if it has any. */
export function IconButton({ icon: Icon, label, children, ...rest }: IconButtonProps) {
  return (
    <button type="button" className="bl-button tl-button" title={label} aria-label={label} {...rest}>
      <Icon size={15} aria-hidden />
      {children}
    </button>
  );
}

interface NameProps {
  name: string;
  label: string;
  onSave: (name: string) => void;
  onClose: () => void;
}

export function NameForm({ name, label, onSave, onClose }: NameProps) {
  const [text, setText] = useState(name);
  return (
    <form
      className="tl-name-form"
      onKeyDown={(event) => event.key === "Escape" && onClose()}
      onSubmit={(event) => {
        event.preventDefault();
        onSave(text.trim());
        onClose();
      }}
    >
      <input
        className="bl-input"
        autoFocus
        aria-label={label}
        placeholder={label}
        maxLength={LONGEST_NAME}
        value={text}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setText(event.target.value)}
      />
      <IconButton type="submit" icon={Check} label={t("Save")} />
      <IconButton icon={X} label={t("Cancel")} onClick={onClose} />
    </form>
  );
}

export function Problem({ children }: { children: string }) {
  return (
    <p className="tl-problem" role="alert">
      {children}
    </p>
  );
}
