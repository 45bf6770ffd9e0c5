import path from 'node:path';
import { LANGUAGES } from '../../languages';
import type { ChangedFile } from '../../protocol/replay';
import { changesProduction } from '../../replay/split';
import { projectTestCommand } from '../suggestions';

/** Each runs from the root, whatever folder the one before it went to. */
function joined(lines: (string | undefined)[]): string | undefined {
  const distinct = [...new Set(lines)].filter((line) => line !== undefined);
  const parts = distinct.map((line) => (distinct.length > 1 && line.startsWith('cd ') ? `(${line})` : line));
  return parts.join(' && ') || undefined;
}

export function changedTestSide(changes: ChangedFile[]): string[] {
  return changes
    .filter(({ side, status }) => (side === 'test' || side === 'both') && status !== 'deleted')
    .map((change) => change.path);
}

/** The line for the test files that the change adds or edits. */
export async function changedTestsCommand(root: string, changes: ChangedFile[]): Promise<string | undefined> {
  const files = changedTestSide(changes);
  const lines = LANGUAGES.map(async (language) => {
    const own = files.filter((file) => language.owns(file));
    return own.length > 0 ? (await language.replay()).tests?.commandFor?.(root, own) : undefined;
  });
  return joined(await Promise.all(lines));
}

/** The line for all the tests of each project whose production code changed. */
export async function allTestsCommand(root: string, changes: ChangedFile[]): Promise<string | undefined> {
  const folders = new Set(changes.filter(changesProduction).map((change) => path.posix.dirname(change.path)));
  return joined(
    await Promise.all([...folders].map((folder) => projectTestCommand(root, path.join(root, folder)))),
  );
}
