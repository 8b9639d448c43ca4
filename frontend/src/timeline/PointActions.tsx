import { Pin, Tag, Undo2 } from "lucide-react";
import { useState, type MouseEvent } from "react";
import type { EffectUse, Row } from "../api/timeline";
import { t } from "../shared";
import { IconButton, NameForm } from "./controls";
import type { Actions } from "./source";

interface Props {
  row: Row | undefined;
  actions: Actions;
  /** Called when a form closes, since the focus goes with it. */
  onDone: () => void;
}

/** What can be done with the selected point. */
export function PointActions({ row, actions, onDone }: Props) {
  const [open, setOpen] = useState<"name" | EffectUse>();
  const close = () => {
    setOpen(undefined);
    onDone();
  };
  if (!row) return <div className="tl-bar" />;

  if (open === "name") {
    const save = (name: string) => actions.label(row.id, { name });
    return (
      <div className="tl-bar">
        <NameForm name={row.name ?? ""} label={t("Name this point")} onSave={save} onClose={close} />
      </div>
    );
  }
  if (open) {
    const undo = (event: MouseEvent) => {
      // The second click of a double click on "Undo" may land here.
      if (event.detail > 1) return;
      actions.undo(open.id);
      close();
    };
    return (
      <div
        className="tl-bar tl-confirm"
        role="group"
        aria-label={t("Undo")}
        onKeyDown={(event) => event.key === "Escape" && close()}
      >
        <span>{t("Really undo {action}? This holds for every branch.", { action: open.action })}</span>
        <button type="button" className="bl-button bl-primary" onClick={undo}>
          {t("Yes, undo")}
        </button>
        <button type="button" className="bl-button" autoFocus onClick={close}>
          {t("Cancel")}
        </button>
      </div>
    );
  }
  return (
    <div className="tl-bar">
      <IconButton icon={Tag} label={t("Name it")} onClick={() => setOpen("name")}>
        {t("Name it")}
      </IconButton>
      <IconButton
        icon={Pin}
        label={t("Pin")}
        title={t("Pruning spares what is pinned")}
        aria-pressed={row.pinned}
        onClick={() => actions.label(row.id, { pinned: !row.pinned })}
      >
        {t("Pin")}
      </IconButton>
      {row.effects
        .filter((effect) => effect.can_undo)
        .map((effect) => {
          const label = t("Undo {action}", { action: effect.action });
          return (
            <IconButton key={effect.id} icon={Undo2} label={label} data-wide onClick={() => setOpen(effect)}>
              <span className="tl-label">{label}</span>
            </IconButton>
          );
        })}
      {!row.effects.some((effect) => effect.can_undo) && (
        <span className="tl-hint">{t("Click a point, or use the arrow keys")}</span>
      )}
    </div>
  );
}
