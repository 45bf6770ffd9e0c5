import path from 'node:path';
import { commandForTestFiles, projectTestCommand } from '../checks/suggestions';
import type { ChangedFile } from '../protocol/replay';
import { changesProduction } from '../change/split';
import { joinedLine } from '../questions/commands';

export function changedTestSide(changes: ChangedFile[]): string[] {
  return changes
    .filter(({ side, status }) => (side === 'test' || side === 'both') && status !== 'deleted')
    .map((change) => change.path);
}

/** The line for the test files that the change adds or edits. */
export function changedTestsCommand(root: string, changes: ChangedFile[]): Promise<string | undefined> {
  return commandForTestFiles(root, changedTestSide(changes));
}

/** The line for all the tests of each project whose production code changed. */
export async function allTestsCommand(root: string, changes: ChangedFile[]): Promise<string | undefined> {
  const folders = new Set(changes.filter(changesProduction).map((change) => path.posix.dirname(change.path)));
  const lines = await Promise.all(
    [...folders].map((folder) => projectTestCommand(root, path.join(root, folder))),
  );
  return joinedLine(lines.flatMap((line) => (line ? { line, folder: '' } : []))) || undefined;
}
