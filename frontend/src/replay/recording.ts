/** What `ui.timeline.recording` puts inside a replay file, and the states that it stands for. */
import type { Message, Status } from "../chat/types";
import type { Outline } from "../graph/outline";
import { lineage } from "../timeline/layout";
import type { Json, Overview, Row, Values } from "../timeline/source";

/** A field's new value: whole, or as the leading items kept from its list and those added after them. */
type Write = { value: Json } | { keep: number; add: Json[] };

export interface Question {
  message: string;
  impact: string;
  values: Values;
}

export interface Frame {
  row: Row;
  writes: Record<string, Write | null>;
  ran: string[];
  next: string[];
  status: Status;
  questions: Question[];
  error: string | null;
  outline: number;
  /** Whether the point's first phrase is a person's decision or edit. */
  choice: boolean;
}

export interface Recording {
  title: string;
  flow: string;
  scripted: boolean;
  leftOut: string[];
  languages: Record<string, string>;
  catalogs: Record<string, Record<string, string>>;
  overview: Overview;
  frames: Frame[];
  outlines: Outline[];
}

export interface State {
  fields: Values;
  messages: Message[];
}

export function stateAt({ overview, frames }: Recording, point: number): State {
  const values = new Map<string, Json>();
  for (const at of lineage(overview, point)) {
    for (const [name, write] of Object.entries(frames[at]!.writes)) {
      if (write === null) values.delete(name);
      else if ("value" in write) values.set(name, Array.isArray(write.value) ? [...write.value] : write.value);
      else {
        // In place: copying the list at every point would be quadratic.
        const list = values.get(name) as Json[];
        list.length = write.keep;
        for (const item of write.add) list.push(item);
      }
    }
  }
  const { messages = [], ...fields } = Object.fromEntries(values);
  return { fields, messages: messages as unknown as Message[] };
}
