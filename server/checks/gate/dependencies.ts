import { DependencyChecker, type CheckerOptions } from '../../deps';
import type { Ledger } from '../../ledger/ledger';
import type { ObjectStore } from '../../project/store';
import type { Finding } from '../../protocol/findings';
import type { ChangedFile } from '../../protocol/replay';
import { LANGUAGES } from '../../languages';
import { configAt } from '../account/declarations';
import { addNotes } from '../account/notes';
import type { CodeState } from '../code-state';

export type LookUpOptions = Partial<Pick<CheckerOptions, 'offline' | 'env' | 'since'>> & {
  deepLimit?: number;
  signal?: AbortSignal;
};

interface Change {
  now: CodeState;
  base: string;
  files: ChangedFile[];
}

const linesOf = (text = ''): string[] => text.split('\n').map((line) => line.trim().replace(/,$/, ''));

/** A line that was only moved, indented or given a comma is not new. */
export function onNewLines(
  findings: Finding[],
  text: string | undefined,
  earlierTexts: (string | undefined)[],
): Finding[] {
  const [lines, oldLines] = [linesOf(text), new Set(earlierTexts.flatMap((each) => linesOf(each)))];
  // The edit that breaks a manifest is seldom on the line where its parser stops.
  return findings.filter(
    ({ line, kind }) => kind === 'unreadable-manifest' || !oldLines.has(lines[line - 1] ?? ''),
  );
}

/** Records the dependency findings on the lines that the change adds. An added file may be a deleted one, renamed. */
export async function recordDependencies(
  ledger: Ledger,
  store: ObjectStore,
  change: Change,
  options: LookUpOptions,
): Promise<void> {
  const pathsOf = (isDeleted: boolean): string[] =>
    change.files.filter(({ status }) => (status === 'deleted') === isDeleted).map(({ path }) => path);
  if (pathsOf(false).length === 0) return;
  const { root } = store.repository;
  const checker = new DependencyChecker({
    languages: LANGUAGES,
    root,
    trusted: true,
    config: await configAt(store, change.base).catch(() => ({})),
    since: change.base,
    ...options,
    offline: options.offline ?? false,
  });
  const [before, after] = await Promise.all([
    store.files(change.base),
    store.files(change.now.snapshot.commit),
  ]);
  let earlierTexts: Promise<(string | undefined)[]> | undefined;
  const paths = pathsOf(false).filter((file) => checker.reads(file));
  const earlierText = async (file: string): Promise<string | undefined> =>
    (await (earlierTexts ??= store.read(paths.map((one) => before.get(one)))))[paths.indexOf(file)];
  const findings = await checker.checkFiles(paths, {
    listedOnly: true,
    earlierText,
    deepLimit: options.deepLimit,
    signal: options.signal,
    // Only an agent's stop has a limit, and there the tests may not have run.
    skipsCompilers: options.deepLimit === undefined,
  });

  const kept: Finding[] = [];
  for (const file of new Set(findings.map((finding) => finding.file))) {
    const sources = (before.has(file) ? [file] : pathsOf(true)).map((source) => before.get(source));
    const [text, ...earlier] = await store.read([after.get(file), ...sources]);
    kept.push(
      ...onNewLines(
        findings.filter((finding) => finding.file === file),
        text,
        earlier,
      ),
    );
  }
  const dependencies = kept.map((finding) => ({ finding, blob: after.get(finding.file)?.oid }));
  addNotes(ledger, change.now.code, change.base, { dependencies });
}
