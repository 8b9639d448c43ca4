/** The interface's words, from the same files as the pages': runtime/branchline/ui/locales. */

let translations = new Map<string, string>();
let current = "en";

export function setWords(code: string, catalog: Record<string, string>): void {
  current = code;
  translations = new Map(Object.entries(catalog));
}

export function language(): string {
  return current;
}

/** Translate, then fill the {placeholders}. */
export function t(english: string, values: Record<string, string | number> = {}): string {
  const text = translations.get(english) ?? english;
  return text.replace(/\{(\w+)\}/g, (whole, name: string) => String(values[name] ?? whole));
}

/** Mark text in a table as needing a translation. Pass it to `t` when it is shown. */
export function phrase(english: string): string {
  return english;
}
