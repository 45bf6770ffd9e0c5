import { setTimeout as sleep } from 'node:timers/promises';
import type { Position } from 'vscode-languageserver/node';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { EditorSession } from './session';

/** After an edit, before the document is checked. */
const EDIT_PAUSE_MS = 150;
/** After a keystroke, before what is under the cursor counts as finished. */
const TYPING_PAUSE_MS = 2_000;

export interface Occasion {
  /** The document's own text changed, and not something that it depends on. */
  edited: boolean;
  /** The user is typing here. A check without a cursor follows once they pause. */
  cursor?: Position;
}

/** The signal aborts when the result is no longer wanted. */
export type DocumentCheck = (
  document: TextDocument,
  signal: AbortSignal,
  occasion: Occasion,
) => Promise<void>;

/** One pass of checks over one document. */
interface Pass {
  abort: AbortController;
  unfinished: Set<DocumentCheck>;
  /** It still waits for its timer, or for the user to stop typing. */
  isWaiting: boolean;
}

/** Runs every check on an open document when its edits pause. Each document has one timer. */
export class LiveChecks {
  private readonly checks: DocumentCheck[] = [];
  private readonly passes = new Map<TextDocument, Pass>();

  constructor(private readonly session: EditorSession) {
    session.documents.onDidChangeContent(({ document }) => {
      this.schedule(document, EDIT_PAUSE_MS, { edited: true, cursor: session.cursors.get(document) });
    });
    session.documents.onDidClose(({ document }) => {
      this.passes.get(document)?.abort.abort();
      this.passes.delete(document);
    });
  }

  add(check: DocumentCheck): void {
    this.checks.push(check);
  }

  isTyping(document: TextDocument): boolean {
    return this.passes.get(document)?.isWaiting === true && this.session.cursors.get(document) !== undefined;
  }

  /** Runs one check again on the open documents. It joins a pass that is still waiting. */
  recheck(check: DocumentCheck, except?: TextDocument): void {
    for (const [document, { isWaiting, unfinished }] of [...this.passes]) {
      if (document === except) continue;
      unfinished.add(check);
      if (!isWaiting) this.schedule(document, EDIT_PAUSE_MS, { edited: false }, [...unfinished]);
    }
  }

  private schedule(document: TextDocument, delay: number, occasion: Occasion, checks = this.checks): void {
    const pass = { abort: new AbortController(), unfinished: new Set(checks), isWaiting: true };
    const { signal } = pass.abort;
    this.passes.get(document)?.abort.abort();
    this.passes.set(document, pass);
    const runCheck = async (check: DocumentCheck): Promise<void> => {
      await check(document, signal, occasion).catch(
        (error) => signal.aborted || this.session.logFault(error),
      );
      pass.unfinished.delete(check);
    };
    const run = async (): Promise<void> => {
      pass.isWaiting = occasion.cursor !== undefined;
      await Promise.all([...pass.unfinished].map(runCheck));
      if (occasion.cursor && !signal.aborted) this.schedule(document, TYPING_PAUSE_MS, { edited: true });
    };
    // The timer rejects only when a newer pass replaces this one.
    void this.session.work.track(sleep(delay, undefined, { signal }).then(run, () => undefined));
  }
}
