import type { TextDocument } from 'vscode-languageserver-textdocument';
import { readText } from '../platform/files';
import type { Snapshot } from '../project/snapshot';
import { isProse } from '../change/sides';
import { sameText } from './lines';
import { pathOf } from './uris';

/** Whether a document of the project's code differs from its file. Any test may then come out otherwise. */
export function hasUnsavedCode(
  documents: TextDocument[],
  innerPath: (file: string) => string | undefined,
  { unstored }: Snapshot,
): boolean {
  const isCode = (inner: string | undefined): boolean =>
    inner !== undefined &&
    !isProse(inner) &&
    !inner.startsWith('.git/') &&
    !unstored.some((each) => (each.endsWith('/') ? inner.startsWith(each) : inner === each));
  return documents.some((document) => {
    const file = pathOf(document.uri);
    const saved = file && isCode(innerPath(file)) ? readText(file) : undefined;
    return saved !== undefined && !sameText(saved, document.getText());
  });
}
