/** VS Code looks at a terminal's program five times a second. */
const SETTLED_AFTER_MS = 1000;
const RUNTIME = /^(node|python|julia)$/;

/**
 * Which shell reads a terminal's lines. VS Code names whatever runs there, be it `node` or the `bash` of a script,
 * and does so a moment early or late. So a name counts most once it has stood at an idle prompt.
 */
export class PromptShell {
  private shown?: string;
  private settled?: string;
  private idleSince?: number = 0;

  show(name: string | undefined, now: number): void {
    const shell = RUNTIME.test(name ?? '') ? undefined : name;
    if (shell === this.shown) return;
    this.settle(now);
    this.shown = shell;
    if (this.idleSince !== undefined) this.idleSince = now;
  }

  /** The shell of the line that starts, where VS Code has named one. */
  start(now: number): string | undefined {
    this.settle(now);
    this.idleSince = undefined;
    return this.settled ?? this.shown;
  }

  end(exitCode: number | undefined, now: number): void {
    this.idleSince = now;
    // A line that opens another shell ends with no status, when that shell's first line starts.
    if (exitCode === undefined) this.settled = undefined;
  }

  private settle(now: number): void {
    if (now - (this.idleSince ?? now) >= SETTLED_AFTER_MS) this.settled = this.shown ?? this.settled;
  }
}
