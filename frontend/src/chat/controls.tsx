import { X } from "lucide-react";
import type { ComponentProps, KeyboardEvent, MouseEvent, ReactNode } from "react";
import { Mark, t } from "../shared";
import "./controls.css";

/** Enter submits the form and Shift+Enter breaks the line. The Enter that picks a Chinese word does neither. */
export function TextBox(props: ComponentProps<"textarea">) {
  const submitOnEnter = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    // Safari ends the composition before the key arrives, and tells only by this code.
    const composing = event.nativeEvent.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  };
  return <textarea className="bl-input" rows={1} onKeyDown={submitOnEnter} {...props} />;
}

export function Form({ onSubmit, onCancel, className = "stack", children }: FormProps) {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={(event) => event.key === "Escape" && !event.nativeEvent.isComposing && onCancel?.()}
    >
      {children}
    </form>
  );
}

interface FormProps {
  onSubmit: () => void;
  onCancel?: () => void;
  className?: string;
  children: ReactNode;
}

export function Refusal({ reason, dismiss }: { reason: string; dismiss?: () => void }) {
  if (!reason) return null;
  return (
    <p className="note" data-tone="error" role="alert">
      <Mark kind="error" />
      <span className="verbatim">{reason}</span>
      {dismiss && (
        <button type="button" className="icon apart" aria-label={t("Dismiss")} onClick={dismiss}>
          <X size="1em" aria-hidden />
        </button>
      )}
    </p>
  );
}

export function Check({ checked, onChange, children }: CheckProps) {
  return (
    <label className="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      <span>{children}</span>
    </label>
  );
}

interface CheckProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

/** A link that a plain click follows without loading the page again, and that still opens in a new tab. */
export function ThreadLink({ thread, open, children, ...rest }: ThreadLinkProps) {
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(thread);
  };
  return (
    <a href={`/run?thread=${encodeURIComponent(thread)}`} onClick={follow} {...rest}>
      {children}
    </a>
  );
}

interface ThreadLinkProps extends ComponentProps<"a"> {
  thread: string;
  open: (thread: string) => void;
}
