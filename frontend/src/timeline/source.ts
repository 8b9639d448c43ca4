/** What the timeline shows, and where it comes from: the app's routes, or the inside of a replay file. */
import type { Message } from "../chat/types";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Values = Record<string, Json>;
export type Mark = "pause" | "decision" | "effect" | "reused" | "memory" | "error";
export type Filter = Mark | "pinned" | "";

export interface Phrase {
  template: string;
  params: Record<string, string>;
}

export interface Branch {
  id: string;
  name: string;
  head: number;
  current: boolean;
  pinned: boolean;
}

/** The shape of a whole thread, in columns. A point is its position in them, oldest first; -1 is no point. */
export interface Overview {
  ids: string[];
  parents: number[];
  branchOf: number[];
  routine: number[];
  branches: Branch[];
}

export interface EffectUse {
  id: number;
  action: string;
  result: Json;
  status: "started" | "unknown" | "done" | "failed" | "undone";
  reused: boolean;
  canUndo: boolean;
}

export interface Row {
  id: string;
  phrases: Phrase[];
  marks: Mark[];
  seconds: number;
  tokens: number;
  /** A model saw only part of the conversation. */
  cut?: boolean;
  name: string | null;
  pinned: boolean;
  effects: EffectUse[];
}

export interface Change {
  path: (string | number)[];
  kind: "added" | "removed" | "changed";
  before: Json;
  after: Json;
}

export interface Point {
  row: Row;
  /** Every field but the conversation. */
  fields: Values;
  changes: Change[];
  newMessages: number;
  calledModel: boolean;
}

export interface ModelCall {
  node: string;
  model: string;
  messages: Message[];
  tools: Values[];
  schema: Values | null;
  reply: Values;
}

export interface Side {
  points: number;
  /** The decisions and edits that made this side what it is. */
  choices: Phrase[];
  messages: Message[];
  effects: EffectUse[];
}

export interface Comparison {
  partedAt: Row | null;
  sharedMessages: number;
  left: Side;
  right: Side;
  changes: Change[];
}

export interface Actions {
  label(id: string, change: { name?: string; pinned?: boolean }): void;
  switchTo(branch: string): void;
  undo(effect: number): void;
}

export interface Source {
  overview(): Promise<Overview>;
  rows(offset: number, limit: number): Promise<Row[]>;
  find(text: string, filter: Filter): Promise<number[]>;
  point(id: string): Promise<Point>;
  compare(left: string, right: string): Promise<Comparison>;
  modelCalls?(id: string): Promise<ModelCall[]>;
  /** Absent where the thread can only be looked at. */
  actions?: Actions;
}
