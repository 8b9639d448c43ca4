/** The shapes of records.py and ui/run/, as JSON. */

export type Status = "done" | "paused" | "failed" | "running";
export type DecisionType = "approve" | "edit" | "reject" | "respond" | "answer";
export type NamedValues = Record<string, unknown>;

export interface ToolCall {
  id: string;
  name: string;
  args: NamedValues;
}

export interface Message {
  id?: string;
  role: string;
  content: string;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
  name?: string;
  scripted?: boolean;
  /** Its model saw only part of the conversation. */
  cut?: boolean;
  direct?: boolean;
  error?: unknown;
  decision?: string;
  reused?: boolean;
}

export interface FormField {
  name: string;
  control: "text" | "number" | "choice" | "switch" | "json";
  /** The string itself for "text", else the value as JSON. */
  text: string;
  description: string;
  options: { label: string; text: string }[];
  minimum: number | null;
  maximum: number | null;
  whole: boolean;
  /** Left empty, it is null. */
  optional: boolean;
}

export interface Effect {
  id: number;
  tool: string;
  args: NamedValues;
  result: unknown;
  status: "started" | "unknown" | "done" | "failed" | "undone";
  branch: string;
  checkpoint: string;
  key: string;
  attempts: number;
  can_undo: boolean;
  created_at: number;
  error?: string;
  undo_of?: number;
}

export interface Pause {
  id: string;
  thread: string;
  flow: string;
  owner: string;
  kind: "tool" | "approval" | "ask" | "breakpoint" | "unknown_outcome";
  node: string;
  message: string;
  allow: DecisionType[];
  checkpoint: string;
  created_at: number;
  expires_at?: number;
  tool_name?: string;
  current_args?: NamedValues;
  show?: NamedValues;
  impact?: string;
  quote?: unknown;
  previous?: { quote?: unknown; impact?: string | null; args?: NamedValues };
  approvers?: string[];
  excluded?: string;
}

export interface Card {
  pause: Pause;
  may_decide: boolean;
  form: FormField[];
  /** This very call, as it ran on another branch. */
  recorded: Effect | null;
  /** Other calls of this tool that ran on other branches and were not undone. */
  standing: Effect[];
  /** The effect whose undo was cut short. */
  undo_in_doubt: Effect | null;
}

export interface Choice {
  type: DecisionType;
  values?: Record<string, string>;
  message?: string;
  again?: boolean;
}

export interface Pulse {
  stamp: string;
  status: Status;
  nodes: string[];
  text: Record<string, string>;
}

export interface ShownThread {
  id: string;
  stamp: string;
  status: Status;
  checkpoint: string;
  branch: string;
  current: boolean;
  /** The shown point is where another branch ends. */
  branch_end: boolean;
  interrupted: boolean;
  error: string | null;
  messages: Message[];
  earlier: number;
  cards: Card[];
}

export interface ShownFlow {
  id: string;
  name: string;
  description: string;
  examples: string[];
  has_fields: boolean;
}
