import * as vscode from 'vscode';
import { DIAGNOSTIC_SOURCE } from '../server/protocol/messages';

type Show = (uri: vscode.Uri, diagnostics: vscode.Diagnostic[]) => void;

/** What a type checker reports too. That no registry has a package is news to it. */
const SHARED_KINDS: unknown[] = ['missing-symbol', 'missing-module'];

/** Holds back a finding for as long as another checker shows an error on the same text. */
export class SingleUnderline {
  private readonly files = new Map<
    string,
    { all: vscode.Diagnostic[]; shown: vscode.Diagnostic[]; show: Show }
  >();
  private listener?: vscode.Disposable;

  readonly handleDiagnostics = (uri: vscode.Uri, all: vscode.Diagnostic[], show: Show): void => {
    this.listener ??= vscode.languages.onDidChangeDiagnostics(({ uris }) =>
      uris.forEach((one) => this.refresh(one)),
    );
    const shown = unrepeated(uri, all);
    if (all.some(({ code }) => SHARED_KINDS.includes(code)))
      this.files.set(uri.toString(), { all, shown, show });
    else this.files.delete(uri.toString());
    show(uri, shown);
  };

  /** For when the server has stopped, and its findings with it. */
  forget(): void {
    this.files.clear();
    this.listener?.dispose();
    this.listener = undefined;
  }

  private refresh(uri: vscode.Uri): void {
    const file = this.files.get(uri.toString());
    if (!file) return;
    const shown = unrepeated(uri, file.all);
    if (shown.length === file.shown.length && shown.every((one, at) => one === file.shown[at])) return;
    file.shown = shown;
    file.show(uri, shown);
  }
}

function unrepeated(uri: vscode.Uri, own: vscode.Diagnostic[]): vscode.Diagnostic[] {
  const others = vscode.languages
    .getDiagnostics(uri)
    .filter(
      ({ source, severity }) => source !== DIAGNOSTIC_SOURCE && severity === vscode.DiagnosticSeverity.Error,
    );
  return own.filter(
    ({ code, range }) =>
      !SHARED_KINDS.includes(code) ||
      !others.some((other) => other.range.isSingleLine && other.range.contains(range)),
  );
}
