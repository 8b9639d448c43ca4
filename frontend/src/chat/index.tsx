import { component } from "../shared";
import { Conversation } from "./Conversation";
import { Inbox } from "./Inbox";
import { Audit, Effects } from "./Ledger";
import { Threads } from "./Threads";

export const conversation = component(Conversation);
export const threads = component(Threads);
export const effects = component(Effects);
export const audit = component(Audit);
export const inbox = component(Inbox);
