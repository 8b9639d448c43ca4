/**
 * Keeps the server's draft in step with the editor, and the editor in step with the disk.
 * Each text goes up with the text that it was made from, so that the server can merge in a change that we had not seen.
 */
import { completeLayout } from "../../graph/layout";
import { apiUrl, getJson, messageOf, postJson, t, Unreachable } from "../../shared";
import { type Editor, positionsIn } from "./editor";
import type { Draft } from "./server";

const KEEP_AFTER_MS = 200;
const POLL_MS = 1000;
// Browsers send no more than 64 kB once the page is closing.
const MOST_BYTES_WHEN_LEAVING = 60_000;

export class Keeper {
  private base: string;
  private placed: string;
  private turn = Promise.resolve(true);
  private isGone = false;

  constructor(private editor: Editor) {
    this.base = editor.state.text;
    this.placed = this.layout();
  }

  /** Returns the way to stop. What is not kept by then is still sent. */
  start(): () => void {
    const { editor } = this;
    let seen = editor.state;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let polling = false;
    const unsubscribe = editor.subscribe(() => {
      const changed = editor.state.text !== seen.text || editor.state.positions !== seen.positions;
      seen = editor.state;
      if (!changed) return;
      clearTimeout(timer);
      timer = setTimeout(() => void this.sync(), KEEP_AFTER_MS);
    });
    const poll = setInterval(() => {
      if (polling || document.hidden) return;
      polling = true;
      void this.sync().then(() => (polling = false));
    }, POLL_MS);
    const listening = new AbortController();
    addEventListener("beforeunload", (event) => this.leave(event), listening);
    // A Python file or a subflow may have changed in another window, and the problems with it.
    addEventListener("focus", () => void this.sync(true), listening);
    return () => {
      unsubscribe();
      clearTimeout(timer);
      clearInterval(poll);
      listening.abort();
      if (editor.state.behind || this.layout() !== this.placed) void this.flush();
    };
  }

  /** Resolves when the server has everything that was typed so far. */
  async flush(): Promise<void> {
    await this.editor.settled();
    await this.sync();
  }

  /** For a request that renames or deletes the file: once it has succeeded, there is nothing left to keep in step. */
  async finishWith<Result>(request: () => Promise<Result>): Promise<Result> {
    await this.flush();
    const result = this.turn.then(request);
    this.turn = result.then(
      () => (this.isGone = true),
      () => false,
    );
    return result;
  }

  async save(overwrite = false): Promise<void> {
    await this.editor.settled();
    if (!(await this.exchange(() => this.send("/design/save", { overwrite })))) return;
    const { conflict, file, problems } = this.editor.state.draft;
    if (conflict) this.editor.tell(t("Not saved: choose which version to keep."), true);
    else if (problems.some((problem) => problem.severity === "error")) {
      this.editor.tell(t("Saved {file}. It cannot run until its errors are fixed.", { file }));
    }
  }

  async discard(): Promise<void> {
    await this.editor.settled();
    await this.exchange(() => this.send("/design/discard"));
  }

  private sync(afresh = false): Promise<boolean> {
    const { editor } = this;
    return this.exchange(() => {
      if (editor.state.text !== this.base) return this.send("/design/keep");
      return getJson("/design/draft", { flow: editor.flow, unless: afresh ? null : editor.state.draft.revision });
    });
  }

  private send(route: string, more: object = {}): Promise<Draft> {
    return postJson(route, { ...this.handover(), ...more });
  }

  private handover() {
    return { flow: this.editor.flow, text: this.editor.state.text, base: this.base };
  }

  /** The positions to keep in the flow's layout file, as JSON. */
  private layout(): string {
    const { outline, positions, pinned } = this.editor.state;
    const spots = (pinned ? outline.nodes : []).map(({ name }) => [name, positions.get(name)!] as const);
    return JSON.stringify(Object.fromEntries(spots.map(([name, { x, y }]) => [name, [Math.round(x), Math.round(y)]])));
  }

  /** One request at a time, since each builds on the answer to the last. Resolves to whether it succeeded. */
  private exchange(request: () => Promise<Draft | null>): Promise<boolean> {
    const run = async () => {
      if (this.isGone) return false;
      try {
        await this.place();
        const sent = this.editor.state.text;
        const draft = await request();
        if (draft) this.accept(draft, sent);
        const { offline, unkept } = this.editor.state;
        if (offline || unkept) this.editor.update({ offline: false, unkept: "" });
        return true;
      } catch (error) {
        const offline = error instanceof Unreachable;
        this.editor.update({ offline, unkept: offline ? "" : messageOf(error) });
        return false;
      }
    };
    return (this.turn = this.turn.then(run));
  }

  private async place(): Promise<void> {
    const layout = this.layout();
    if (layout === this.placed || this.editor.state.outline.nodes.length === 0) return;
    try {
      await postJson("/design/place", { flow: this.editor.flow, positions: JSON.parse(layout) });
    } catch (error) {
      if (error instanceof Unreachable) throw error;
      // A layout that cannot be written must not keep the text from being kept.
      this.editor.tell(messageOf(error), true);
    }
    this.placed = layout;
  }

  private accept(draft: Draft, sent: string): void {
    const { editor } = this;
    const before = editor.state;
    if (before.text !== sent) {
      // Typing went on. The next exchange merges it with whatever this answer brought.
      this.base = sent;
      if (draft.text === sent) editor.update({ draft });
      return;
    }
    this.base = draft.text;
    editor.update({ draft });
    const movedOnDisk = JSON.stringify(draft.positions) !== JSON.stringify(before.draft.positions);
    if (movedOnDisk && this.layout() === this.placed) {
      const { positions, pinned } = positionsIn(draft);
      editor.update({
        pinned,
        positions: completeLayout(before.outline, new Map([...before.positions, ...positions])),
      });
      this.placed = this.layout();
    }
    editor.setText(draft.text);
    if (draft.merged && draft.text !== sent)
      editor.tell(t("The file changed on disk. That change and yours are both here."));
  }

  private leave(event: BeforeUnloadEvent): void {
    const { behind, offline, unkept } = this.editor.state;
    if (!behind) return;
    const body = new Blob([JSON.stringify({ ...this.handover(), edits: this.editor.waitingEdits })], {
      type: "application/json",
    });
    const isSent =
      !offline && !unkept && body.size < MOST_BYTES_WHEN_LEAVING && navigator.sendBeacon(apiUrl("/design/keep"), body);
    if (!isSent) event.preventDefault();
  }
}
