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
type DocumentCheck = (document: TextDocument, signal: AbortSignal, occasion: Occasion) => Promise<void>;

/** Runs a check on each open document whenever typing lets up. */
export class LiveChecks {
  private readonly latest = new Map<
    TextDocument,
    { timer: NodeJS.Timeout; abort: AbortController; settled: boolean }
  >();

  constructor(
    private readonly session: EditorSession,
    private readonly check: DocumentCheck,
  ) {
    session.documents.onDidChangeContent(({ document }) => {
      this.schedule(document, EDIT_PAUSE_MS, { edited: true, cursor: session.cursors.get(document) });
    });
    session.documents.onDidClose(({ document }) => this.cancel(document));
  }

  isTyping(document: TextDocument): boolean {
    return this.latest.get(document)?.settled === false && this.session.cursors.get(document) !== undefined;
  }

  /** A document whose own check is still to come is left to that. */
  recheck(except?: TextDocument): void {
    for (const [document, { settled }] of [...this.latest]) {
      if (settled && document !== except) this.schedule(document, EDIT_PAUSE_MS, { edited: false });
    }
  }

  private schedule(document: TextDocument, delay: number, occasion: Occasion): void {
    this.cancel(document);
    const abort = new AbortController();
    const run = async (): Promise<void> => {
      entry.settled = !occasion.cursor;
      await this.check(document, abort.signal, occasion).catch(
        (error) => abort.signal.aborted || this.session.logFault(error),
      );
      if (occasion.cursor && !abort.signal.aborted)
        this.schedule(document, TYPING_PAUSE_MS, { edited: true });
    };
    const entry = { timer: setTimeout(() => void run(), delay), abort, settled: false };
    this.latest.set(document, entry);
  }

  private cancel(document: TextDocument): void {
    clearTimeout(this.latest.get(document)?.timer);
    this.latest.get(document)?.abort.abort();
    this.latest.delete(document);
  }
}
