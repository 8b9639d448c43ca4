import { Pencil, Pin } from "lucide-react";
import { useState } from "react";
import type { Shape } from "../api/timeline";
import { t } from "../shared";
import { IconButton, NameForm } from "./controls";
import { BranchChip } from "./LineView";
import { useRows } from "./loading";
import type { Source } from "./source";
import { titleOf } from "./wording";

interface Props {
  source: Source;
  shape: Shape;
  onSelect: (point: number) => void;
}

/** Every branch with where it ended, pinned ones first. */
export function Branches({ source, shape, onSelect }: Props) {
  const [renaming, setRenaming] = useState<string>();
  const [renamed, setRenamed] = useState<string>();
  const rowAt = useRows(
    source,
    shape,
    shape.branches.map((branch) => branch.head),
  );
  const listed = [...shape.branches.entries()].sort(([, a], [, b]) => Number(b.pinned) - Number(a.pinned));
  const { actions } = source;

  return (
    <ul className="tl-branches" aria-label={t("Branches")}>
      {listed.map(([index, branch]) => {
        const [row, name] = [rowAt(branch.head), branch.name];
        if (actions && renaming === branch.id) {
          const close = () => {
            setRenaming(undefined);
            setRenamed(branch.id);
          };
          const save = (name: string) => actions.label(branch.id, { name });
          return (
            <li key={branch.id}>
              <NameForm name={name} label={t("Name this branch")} onSave={save} onClose={close} />
            </li>
          );
        }
        return (
          <li key={branch.id}>
            <button type="button" className="tl-branch" onClick={() => onSelect(branch.head)}>
              <BranchChip branch={branch} index={index} />
              <span className="tl-label tl-muted">{row && titleOf(row)}</span>
            </button>
            {actions && (
              <>
                <IconButton
                  icon={Pencil}
                  label={t("Rename {name}", { name })}
                  autoFocus={renamed === branch.id}
                  onClick={() => setRenaming(branch.id)}
                />
                <IconButton
                  icon={Pin}
                  label={t("Pin {name}", { name })}
                  aria-pressed={branch.pinned}
                  onClick={() => actions.label(branch.id, { pinned: !branch.pinned })}
                />
                <button
                  type="button"
                  className="bl-button tl-switch"
                  disabled={branch.current}
                  aria-label={branch.current ? undefined : t("Switch to {name}", { name })}
                  onClick={() => actions.switchTo(branch.id)}
                >
                  {branch.current ? t("Current") : t("Switch")}
                </button>
              </>
            )}
          </li>
        );
      })}
    </ul>
  );
}
