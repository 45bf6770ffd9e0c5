import { existsSync } from 'node:fs';
import path from 'node:path';
import type { TestDefinition } from '../../../change/language';
import type { Tree } from '../../../change/tree';
import { readText } from '../../../platform/files';
import { foldersAbove, toPosix } from '../../../platform/paths';
import { findProgram } from '../../../platform/programs';
import { escapeRegExp } from '../../../platform/text';
import { quote } from '../../../shell/words';
import { manifestOf } from '../formats/package-json';

type RunnerName = 'vitest' | 'jest' | 'mocha' | 'node';

const NAME_FLAG: Record<RunnerName, string> = {
  vitest: '-t',
  jest: '-t',
  mocha: '--grep',
  node: '--test-name-pattern',
};
export const LOCKFILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
};

const scriptsOf = (text: string | undefined): Record<string, unknown> => ({
  ...(manifestOf(text).scripts as object),
});

/** npm can run the scripts of any project that has a node_modules, so it stands in for a manager that isn't installed. */
export function managerAt(exists: (lockfile: string) => boolean): string {
  return (
    Object.entries(LOCKFILES).find(
      ([lockfile, manager]) => exists(lockfile) && findProgram(manager, process.env),
    )?.[1] ?? 'npm'
  );
}

export function projectCommand(folder: string): string | undefined {
  const { test } = scriptsOf(readText(path.join(folder, 'package.json')));
  if (typeof test !== 'string' || test.includes('no test specified')) return undefined;
  const manager = managerAt((lockfile) => existsSync(path.join(folder, lockfile)));
  return manager === 'bun' ? 'bun run test' : `${manager} test`;
}

export async function buildStep(
  output: string,
  candidate: Tree,
): Promise<{ directory: string; line: string } | undefined> {
  const [owner = '', installed] = output.split('node_modules/');
  // What lies among the packages is a generator's work, and no part of the project's own build.
  const names = [...(installed === undefined ? ['build', 'compile'] : []), 'generate', 'codegen'];
  for (const directory of foldersAbove(owner)) {
    const scripts = scriptsOf(await candidate.read(path.posix.join(directory, 'package.json')));
    const name =
      names.find((each) => each in scripts) ??
      Object.keys(scripts).find((each) => /^(db|prisma):generate$/.test(each));
    if (name)
      return { directory, line: `${managerAt((lockfile) => candidate.files.has(lockfile))} run ${name}` };
  }
  return output.includes('node_modules/.prisma/')
    ? { directory: owner, line: 'npx --no prisma generate' }
    : undefined;
}

/** The runner for a test file, and the folder from which it finds its settings. */
function runnerFor(root: string, file: string): { runner: RunnerName; directory: string; start: string } {
  const imported = /(?:from|require\()\s*['"](node:test|vitest|@jest\/globals)['"]/.exec(
    readText(path.join(root, file)) ?? '',
  )?.[1];
  for (const directory of foldersAbove(file)) {
    const manifest = manifestOf(readText(path.join(root, directory, 'package.json')));
    const scripts = { ...(manifest.scripts as Record<string, string>) };
    const declared = Object.keys({
      ...(manifest.dependencies as object),
      ...(manifest.devDependencies as object),
    });
    const loaders =
      (scripts.test ?? '')
        .match(/ (?:--(?:import|loader|require)|-r)[ =][\w@./-]+| --experimental-[\w-]+/g)
        ?.join('') ?? '';
    if (imported === 'node:test' && Object.keys(manifest).length > 0) {
      return {
        runner: 'node',
        directory,
        start: /\btsx --test/.test(scripts.test ?? '') ? 'npx --no tsx --test' : `node${loaders} --test`,
      };
    }
    const isUsed = (name: string): boolean =>
      declared.includes(name) || existsSync(path.join(root, directory, 'node_modules', name));
    const runners = (['vitest', 'jest', 'mocha'] as const).filter(isUsed);
    const runner =
      runners.find((name) => imported?.includes(name)) ??
      runners.find((name) => scripts.test?.includes(name)) ??
      runners[0];
    const options = { vitest: ' run', jest: ' --runTestsByPath', mocha: loaders };
    if (runner) return { runner, directory, start: `npx --no -- ${runner}${options[runner]}` };
  }
  return { runner: 'node', directory: '', start: 'node --test' };
}

export function commandFor(root: string, files: string[], test?: TestDefinition): string | undefined {
  const groups = new Map<string, { runner: RunnerName; directory: string; start: string; files: string[] }>();
  const isTest = (file: string): boolean =>
    /\.[cm]?[jt]sx?$/.test(file) &&
    /(^|[^\w.])(it|test|specify)(\.\w+)*\s*[(`]|:test['"]\)\(/.test(readText(path.join(root, file)) ?? '');
  for (const file of files.filter(isTest)) {
    const found = runnerFor(root, file);
    const group = groups.get(found.directory + found.start) ?? { ...found, files: [] };
    groups.set(found.directory + found.start, group);
    group.files.push(toPosix(path.relative(path.join(root, found.directory), path.join(root, file))));
  }
  const lines = [...groups.values()].map(({ runner, directory, start, files: own }) => {
    // node:test matches a test's own title; the others match it with its suites' before it.
    const titles = (runner === 'node' ? test?.titles.slice(-1) : test?.titles) ?? [];
    const pattern = `^ ?${titles.map((title) => title.split('*').map(escapeRegExp).join('.*')).join('( | > )')}$`;
    const line = [start, ...(test ? [NAME_FLAG[runner], quote(pattern)] : []), ...own.map(quote)].join(' ');
    return directory ? `(cd ${quote(directory)} && ${line})` : line;
  });
  return lines.join(' && ') || undefined;
}
