import { DependencyChecker } from '../../deps';
import type { Config } from '../../project/config';
import type { ObjectStore } from '../../project/store';
import type { Finding } from '../../protocol/findings';
import type { ChangedFile } from '../../protocol/replay';

interface Change {
  base: string;
  candidate: string;
  files: ChangedFile[];
}

const linesOf = (text = ''): string[] => text.split('\n').map((line) => line.trim().replace(/,$/, ''));

/** A line that was only moved, indented or given a comma is not new; nor is one of a file that was renamed. */
async function onNewLines(store: ObjectStore, change: Change, findings: Finding[]): Promise<Finding[]> {
  if (findings.length === 0) return [];
  const [before, after] = await Promise.all([store.files(change.base), store.files(change.candidate)]);
  const deleted = change.files
    .filter(({ status }) => status === 'deleted')
    .map(({ path }) => before.get(path));
  const kept: Finding[] = [];
  for (const file of new Set(findings.map((finding) => finding.file))) {
    const sources = before.has(file) ? [before.get(file)] : deleted;
    const [text, ...earlier] = await store.read([after.get(file), ...sources]);
    const [lines, oldLines] = [linesOf(text), new Set(earlier.flatMap((each) => linesOf(each)))];
    // The edit that breaks a manifest is seldom on the line where its parser stops.
    const isNew = ({ line, kind }: Finding): boolean =>
      kind === 'unreadable-manifest' || !oldLines.has(lines[line - 1] ?? '');
    kept.push(...findings.filter((finding) => finding.file === file && isNew(finding)));
  }
  return kept;
}

/** The dependency findings on the lines that the change adds. */
export async function changedDependencies(
  store: ObjectStore,
  change: Change,
  { config, offline, env }: { config: Config; offline: boolean; env: NodeJS.ProcessEnv },
): Promise<Finding[]> {
  const files = change.files.filter(({ status }) => status !== 'deleted').map(({ path }) => path);
  if (files.length === 0) return [];
  const { root } = store.repository;
  const checker = new DependencyChecker({ root, trusted: true, offline, env, config, since: change.base });
  return onNewLines(store, change, await checker.checkFiles(files, { listedOnly: true }));
}
