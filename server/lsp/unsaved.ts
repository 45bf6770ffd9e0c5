import type { TextDocument } from 'vscode-languageserver-textdocument';
import { isProse } from '../change/sides';
import { readText } from '../platform/files';
import type { Snapshot } from '../project/snapshot';
import { sameText } from './lines';
import type { EditorSession } from './session';
import type { LiveChecks } from './typing';
import { pathOf } from './uris';

/** Tracks the open documents that differ from their files. A file is read only when it or its document has changed. */
export function watchUnsaved(
  { documents, unsavedFiles }: EditorSession,
  live: LiveChecks,
  onChange: () => void,
): (changedFiles?: string[]) => void {
  function compare(document: TextDocument): void {
    const file = pathOf(document.uri);
    if (!file) return;
    const saved = documents.get(document.uri) && readText(file);
    const isUnsaved = saved !== undefined && !sameText(saved, document.getText());
    if (isUnsaved === unsavedFiles.has(file)) return;
    if (isUnsaved) unsavedFiles.add(file);
    else unsavedFiles.delete(file);
    onChange();
  }

  live.add((document) => Promise.resolve(compare(document)));
  documents.onDidClose(({ document }) => compare(document));
  return (changedFiles) =>
    documents
      .all()
      .filter(({ uri }) => changedFiles?.includes(pathOf(uri) ?? '') ?? true)
      .forEach(compare);
}

/** Whether an unsaved edit of this file, given from the project's root, could change the result of a test. */
export function affectsTests(file: string, { unstored }: Snapshot): boolean {
  return (
    !isProse(file) &&
    !file.startsWith('.git/') &&
    !unstored.some((each) => (each.endsWith('/') ? file.startsWith(each) : file === each))
  );
}
