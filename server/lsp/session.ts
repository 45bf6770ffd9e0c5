import {
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  TextDocuments,
  type Connection,
  type Position,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { messageOf, UserError } from '../platform/errors';
import type { ClientNotifications, Requests, ServerNotifications, ServerOptions } from '../protocol/messages';
import { Diagnostics } from './diagnostics';
import { notebookOf, pathOf } from './uris';
import { Work } from './work';

/** A longer insertion was pasted, completed or written by an agent, and so is not half-typed. */
const KEYSTROKE_LENGTH = 2;

/** One editor's connection, with its open documents. */
export class EditorSession {
  readonly options: Required<ServerOptions> = { trusted: true, replayOnSave: false };
  readonly diagnostics: Diagnostics;
  readonly work = new Work((error) => this.logFault(error));
  /** The open files whose text in the editor differs from their text on disk. */
  readonly unsavedFiles = new Set<string>();
  /** Where the last change to a document left the cursor, if it was a keystroke. */
  readonly cursors = new WeakMap<TextDocument, Position | undefined>();
  readonly documents = new TextDocuments<TextDocument>({
    create: (...args) => TextDocument.create(...args),
    update: (document, changes, version) => {
      const change = changes.at(-1);
      TextDocument.update(document, changes, version);
      const typed = change && 'range' in change && change.text.length <= KEYSTROKE_LENGTH;
      this.cursors.set(
        document,
        typed ? document.positionAt(document.offsetAt(change.range.start) + change.text.length) : undefined,
      );
      return document;
    },
  });

  private readonly shown = new Set<string>();

  constructor(readonly connection: Connection) {
    this.diagnostics = new Diagnostics(connection, this.documents);
    this.documents.listen(connection);
  }

  openFiles(): Set<string | undefined> {
    return new Set(this.documents.keys().map((uri) => pathOf(uri) ?? notebookOf(uri)));
  }

  onRequest<M extends keyof Requests>(
    method: M,
    answer: (params: Requests[M][0]) => Requests[M][1] | Promise<Requests[M][1]>,
  ): void {
    this.connection.onRequest(method, async (params: Requests[M][0]) => {
      try {
        return (await answer(params)) ?? null;
      } catch (error) {
        this.logFault(error);
        return new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
      }
    });
  }

  onNotification<M extends keyof ClientNotifications>(
    method: M,
    act: (params: ClientNotifications[M]) => unknown,
  ): void {
    const handle = async (params: ClientNotifications[M]): Promise<unknown> => await act(params);
    this.connection.onNotification(method, (params: ClientNotifications[M]) =>
      this.work.track(handle(params)),
    );
  }

  tell<M extends keyof ServerNotifications>(method: M, params: ServerNotifications[M]): void {
    this.connection.sendNotification(method, params).catch(() => undefined);
  }

  showOnce(message: string): void {
    if (this.shown.has(message)) return;
    this.shown.add(message);
    const params = { type: MessageType.Info, message } as const;
    this.connection.sendNotification(ShowMessageNotification.type, params).catch(() => undefined);
  }

  readonly logFault = (error: unknown): void => {
    if (error instanceof UserError) this.connection.console.warn(error.message);
    else this.connection.console.error((error instanceof Error && error.stack) || String(error));
  };
}
