const MOST_STEPS = 200;
const TYPING_PAUSE_MS = 1000;

/** Undo and redo. Changes of one `group` in quick succession, such as keystrokes in one box, are a single step. */
export class History<Snapshot> {
  private past: Snapshot[] = [];
  private future: Snapshot[] = [];
  private last = { group: "", at: 0 };

  get offers() {
    return { canUndo: this.past.length > 0, canRedo: this.future.length > 0 };
  }

  record(before: Snapshot, group = ""): void {
    const at = performance.now();
    if (!group || group !== this.last.group || at - this.last.at > TYPING_PAUSE_MS) {
      this.past = [...this.past.slice(1 - MOST_STEPS), before];
    }
    this.future = [];
    this.last = { group, at };
  }

  travel(way: "undo" | "redo", now: Snapshot): Snapshot | undefined {
    const [from, to] = way === "undo" ? [this.past, this.future] : [this.future, this.past];
    if (from.length > 0) to.push(now);
    this.last.group = "";
    return from.pop();
  }
}
