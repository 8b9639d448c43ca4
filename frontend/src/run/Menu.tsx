import { ChevronDown } from "lucide-react";
import { useRef, useState, type KeyboardEvent } from "react";

/** A button that opens a list of things to do. */
export function Menu({ label, items }: { label: string; items: [label: string, act: () => void][] }) {
  const [open, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const close = () => {
    setOpen(false);
    opener.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const [list, item] = [event.currentTarget, event.target as Element];
    const next = {
      ArrowDown: item.nextElementSibling ?? list.firstElementChild,
      ArrowUp: item.previousElementSibling ?? list.lastElementChild,
    }[event.key];
    if (event.key === "Escape") close();
    if (!next) return;
    event.preventDefault();
    (next as HTMLElement).focus();
  };
  return (
    <div
      className="menu"
      onBlur={(event) => event.currentTarget.contains(event.relatedTarget) || setOpen(false)}
      // Safari gives a clicked button no focus, so the list would close before the click.
      onMouseDown={(event) => event.preventDefault()}
    >
      <button
        ref={opener}
        className="plain"
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => (open ? close() : setOpen(true))}
      >
        {label}
        <ChevronDown size="1em" aria-hidden />
      </button>
      {open && (
        <div role="menu" aria-label={label} onKeyDown={onKeyDown}>
          {items.map(([name, act], index) => (
            <button
              key={name}
              role="menuitem"
              className="plain"
              autoFocus={index === 0}
              onClick={() => {
                close();
                act();
              }}
            >
              {name}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
