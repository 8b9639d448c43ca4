import type { KeyboardEvent } from "react";

/** Streamlit cannot see into our boxes, and would take a typed "r" for its own shortcut. */
export function keepLettersFromStreamlit(event: KeyboardEvent) {
  if (/^[a-z]$/i.test(event.key) && !event.ctrlKey && !event.metaKey) event.stopPropagation();
}
