import { textEntry } from '../../server/project/store';
import type { ChangedFile } from '../../server/protocol/replay';

export function memoryTree(texts: Record<string, string | undefined>) {
  const entries = Object.entries(texts).flatMap(([file, text]) =>
    text === undefined ? [] : [[file, textEntry(text)] as const],
  );
  return { files: new Map(entries), read: async (file: string) => texts[file] };
}

/** A change of these files, each given as its text before and after. */
export function memoryChange(edits: Record<string, (string | undefined)[]>) {
  const side = (at: number) =>
    memoryTree(Object.fromEntries(Object.entries(edits).map(([file, texts]) => [file, texts[at]])));
  const changes = Object.entries(edits).map(([path, [before, after]]): ChangedFile => ({
    path,
    status: before === undefined ? 'added' : after === undefined ? 'deleted' : 'modified',
    side: /^tests?\/|_test\./.test(path) ? 'test' : 'production',
    why: '',
  }));
  return { trees: { base: side(0), candidate: side(1) }, changes };
}
