import type { KeyboardEvent, ReactNode } from "react";

interface Props<Id> {
  tabs: [Id, ReactNode][];
  current: Id;
  onPick: (id: Id) => void;
}

export function Tabs<Id extends string>({ tabs, current, onPick }: Props<Id>) {
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const step = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[event.key];
    if (!step) return;
    const next = (tabs.findIndex(([id]) => id === current) + step) % tabs.length;
    onPick(tabs[next][0]);
    (event.currentTarget.children[next] as HTMLElement).focus();
  };
  return (
    <div className="tabs" role="tablist" onKeyDown={onKeyDown}>
      {tabs.map(([id, label]) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === current}
          tabIndex={id === current ? 0 : -1}
          onClick={() => onPick(id)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
