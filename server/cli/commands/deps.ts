import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setFlagsFromString } from 'node:v8';
import { DependencyChecker } from '../../deps';
import { workTreeAround } from '../../deps/project/listing';
import { UserError } from '../../platform/errors';
import { decodeText } from '../../platform/files';
import { relativeInside } from '../../platform/paths';
import type { Finding } from '../../protocol/findings';
import { EXIT, printJson, readArguments } from '../command';
import { countFindings, formatFindings } from '../print-findings';
import { printSarif } from '../sarif';
import { LANGUAGES } from '../../languages';

export const help = `Usage: probative deps [PATH... | -] [--deep] [--offline] [--json | --sarif]

Finds packages, versions, modules, APIs and flags that don't exist, in sources, manifests, scripts and
Markdown. Without a path it checks the current folder. Methods, options and the project's own files
are checked on the lines changed since HEAD.

  -          Check standard input, such as a model's answer
  --deep     Check those on every line, which is slower
  --offline  Ask no registry; use local files and cached answers
  --json     Print one JSON object
  --sarif    Print a SARIF 2.1.0 log

Exit status: 0 without errors, 1 with errors, 2 for wrong usage or input.`;

const OPTIONS = {
  deep: { type: 'boolean' },
  offline: { type: 'boolean' },
  json: { type: 'boolean' },
  sarif: { type: 'boolean' },
} as const;

const MANY_FILES = 10_000;

function existingPath(given: string): string {
  if (!existsSync(given)) throw new UserError(`There is no file or folder "${given}".`);
  return realpathSync.native(given);
}

/** The project around the current folder, unless the paths lie in another. */
function rootFor(cwd: string, [first = cwd]: string[]): string {
  const here = workTreeAround(cwd, homedir()) ?? cwd;
  if (relativeInside(here, first) !== undefined) return here;
  const folder = statSync(first).isDirectory() ? first : path.dirname(first);
  return workTreeAround(folder, homedir()) ?? folder;
}

async function checkPaths(
  checker: DependencyChecker,
  paths: string[],
  everyLine: boolean,
): Promise<{ findings: Finding[]; files: number }> {
  let files = 0;
  let shownAt = performance.now();
  const onProgress = (done: number, total: number): void => {
    // A scan of this size ends before optimised code repays its compilation. The deep look, which follows, needs it.
    if (done === 1 && total < MANY_FILES) setFlagsFromString('--no-opt');
    if (done === total) setFlagsFromString('--opt');
    files = total;
    if (!process.stderr.isTTY || performance.now() - shownAt < 200) return;
    shownAt = performance.now();
    process.stderr.write(`\rChecked ${done} of ${total} files`);
  };
  const onTooManyChanges = (count: number): void => {
    process.stderr.write(
      `${count} files are new or changed, so methods, options and own files are left out. Use --deep to check them.\n`,
    );
  };
  const findings = await checker.checkFiles(paths, {
    onProgress,
    onTooManyChanges,
    everyLine,
    usesCache: true,
  });
  if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  return { findings, files };
}

function printReport(findings: Finding[], files: number | undefined): void {
  const scope = files === undefined ? 'standard input' : `${files} file${files === 1 ? '' : 's'}`;
  const summary =
    files === 0
      ? 'Nothing to check: no source, manifest, script or Markdown file was found.'
      : `Checked ${scope}: ${countFindings(findings) || 'no findings'}.`;
  const lines = formatFindings(findings);
  process.stdout.write(`${[...lines, ...(lines.length > 0 ? [''] : []), summary].join('\n')}\n`);
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, OPTIONS);
  const given = [...positionals, ...rest];
  const readsInput = given.includes('-');
  if (values.json && values.sarif) throw new UserError('Choose one of --json and --sarif.');
  if (readsInput && given.length > 1) throw new UserError('Give either paths or "-", not both.');

  const cwd = realpathSync.native('.');
  const paths = readsInput || given.length === 0 ? [cwd] : given.map(existingPath);
  const checker = new DependencyChecker({
    languages: LANGUAGES,
    root: rootFor(cwd, paths),
    trusted: true,
    offline: values.offline ?? false,
  });
  const { findings, files } = readsInput
    ? { findings: await checker.checkAnswer(decodeText(await buffer(process.stdin)), cwd), files: undefined }
    : await checkPaths(checker, paths, values.deep ?? false);

  if (values.json) printJson({ findings });
  else if (values.sarif) printSarif(findings);
  else printReport(findings, files);
  return findings.some(({ severity }) => severity === 'error') ? EXIT.refused : EXIT.ok;
}
