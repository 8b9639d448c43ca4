import { isMapping, type Json, type Path, type Step, valueAt, withValue } from "../state/data";
import type { Editor } from "../state/editor";
import type { Schema } from "./schema";

/** A place in the flow that a control reads and writes. */
export interface Slot {
  path: Path;
  value: Json | undefined;
  /** Undefined removes the key. */
  set(value: Json | undefined): void;
  child(step: Step): Slot;
}

export interface ControlProps {
  schema: Schema;
  slot: Slot;
  label: string;
  id?: string;
  /** It cannot be left out, so emptying it leaves an empty value. */
  required?: boolean;
}

/** Writes only the value that changed, which leaves its neighbours' lines and their precision alone. */
export function slotAt(editor: Editor, data: Json, path: Path): Slot {
  const slot: Slot = {
    path,
    value: valueAt(data, path),
    set(value) {
      if (value === undefined) return editor.apply([{ do: "delete", path }]);
      const isTyped = typeof value === "string" || typeof value === "number";
      editor.apply([{ do: "set_value", path, value }], { group: isTyped ? JSON.stringify(path) : undefined });
    },
    child(step) {
      const canHold = typeof step === "number" ? Array.isArray(slot.value) : isMapping(slot.value);
      return canHold ? slotAt(editor, data, [...path, step]) : standIn(path, undefined, slot.set).child(step);
    },
  };
  return slot;
}

/** A slot for a value that the text does not hold in this form. Any change inside it writes the whole. */
export function standIn(path: Path, value: Json | undefined, set: Slot["set"]): Slot {
  return {
    path,
    value,
    set,
    child: (step) => standIn([...path, step], valueAt(value, [step]), (part) => set(withValue(value, [step], part))),
  };
}
