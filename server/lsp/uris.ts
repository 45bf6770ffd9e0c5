import { URI } from 'vscode-uri';

export function uriOf(file: string): string {
  return URI.file(file).toString();
}

/** Nothing for a document that is not on disk. */
export function pathOf(uri: string): string | undefined {
  const parsed = URI.parse(uri);
  return parsed.scheme === 'file' ? parsed.fsPath : undefined;
}

/** The file of the notebook, if the document is one of its cells. */
export function notebookOf(uri: string): string | undefined {
  const { scheme, path } = URI.parse(uri);
  return scheme === 'vscode-notebook-cell' && path.endsWith('.ipynb') ? URI.file(path).fsPath : undefined;
}
