import { Bookmark, CircleAlert, CirclePause, GitFork, UserCheck, Zap } from "lucide-react";

/** The icon and the colour that each kind of event keeps everywhere. ui/theme.py has error and fork for pages. */
const MARKS = {
  pause: [CirclePause, "--bl-pause"],
  effect: [Zap, "--bl-effect"],
  error: [CircleAlert, "--bl-error"],
  memory: [Bookmark, "--bl-memory"],
  decision: [UserCheck, "--bl-accent-text"],
  fork: [GitFork, "--bl-accent-text"],
} as const;

export type MarkKind = keyof typeof MARKS;

/** Without a label the mark is decoration, and screen readers skip it. */
export function Mark({ kind, label, size = 15 }: { kind: MarkKind; label?: string; size?: number }) {
  const [Icon, color] = MARKS[kind];
  const meaning = label ? { role: "img", "aria-label": label, title: label } : {};
  return (
    <span className="bl-mark" data-mark={kind} style={{ color: `var(${color})` }} {...meaning}>
      <Icon size={size} aria-hidden />
    </span>
  );
}
