/** What the routes in ui/design/routes.py answer. */
import type { Outline } from "../../graph/outline";
import type { Schema } from "../form/schema";
import type { Json, Mapping, Path } from "./data";

/** What holds for every flow in the folder. */
export interface Catalog {
  schema: Schema;
  starters: Record<string, Mapping>;
  flows: string[];
  examples: string[];
  /** Values to offer for a key, by its role. */
  offers: Record<string, string[]>;
}

export interface Problem {
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  severity: "error" | "warning";
  message: string;
  hint: string;
  path: Path;
}

/** Without an outline, the text is not YAML that forms could edit. */
export interface Reading {
  text: string;
  data: Json;
  outline: Outline | null;
  refusal: string | null;
}

export interface Draft {
  text: string;
  file: string;
  revision: string;
  dirty: boolean;
  conflict: boolean;
  merged: boolean;
  deleted: boolean;
  problems: Problem[];
  positions: Record<string, [number, number]>;
}

export interface Changes {
  unsaved: string;
  against_head: string | null;
  set_aside: { when: string; what: "draft" | "file"; text: string }[];
}
