import type { LucideIcon } from "lucide-react";
import type { ButtonHTMLAttributes } from "react";

type Props = { icon: LucideIcon; label: string; shortcut?: string } & ButtonHTMLAttributes<HTMLButtonElement>;

export function IconButton({ icon: Icon, label, shortcut, ...attributes }: Props) {
  return (
    <button
      type="button"
      className="icon-button"
      aria-label={label}
      title={shortcut ? `${label} (${shortcut})` : label}
      {...attributes}
    >
      <Icon size={15} aria-hidden />
    </button>
  );
}
