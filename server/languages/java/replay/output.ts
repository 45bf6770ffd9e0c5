import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { readText, remove } from '../../../platform/files';
import { toPosix } from '../../../platform/paths';
import { shortHash } from '../../../platform/text';
import { quote } from '../../../shell/words';
import { programName } from '../../../shell/wrappers';
import { reportsOf } from '../runners/maven';
import type { RunSetup } from '../../../lab/runners/runner';
import type { Borrowing } from '../../../lab/language';
import { useOwnFolders } from './caches';
import { buildToolIn, usesGradle } from './commands';
import { moduleOf, modulesIn, type Module } from './reactor';

const STAMP = '.probative-inputs';
const TEST_OUTPUT = [
  'test-classes',
  'generated-test-sources',
  'maven-status/maven-compiler-plugin/testCompile',
];

export function borrowing(file: string, root: string): Borrowing | undefined {
  const name = /(?:^|\/)(target|build|\.gradle|\.kotlin)$/.exec(file)?.[1];
  if (!name) return undefined;
  const folder = path.join(root, file, '..');
  if (name === 'target') return existsSync(path.join(folder, 'pom.xml')) ? 'own' : undefined;
  // A subproject may be configured from the root, and have no script of its own.
  const isProject =
    usesGradle(folder) || (usesGradle(root) && existsSync(path.join(folder, 'src/main/java')));
  return isProject ? 'own' : undefined;
}

/** Hashes of what each module's classes and test classes are made from, the modules that it uses included. */
function inputsOf(run: RunSetup, modules: Module[]): Map<Module, string[]> {
  const own = new Map(modules.map((module) => [module, { main: '', test: '' }]));
  for (const [file, { oid }] of run.files) {
    const module = moduleOf(file, modules);
    const inputs = module && own.get(module);
    if (inputs) inputs[/(^|\/)src\/test\//.test(file) ? 'test' : 'main'] += `${file} ${oid}\n`;
  }
  const hashes = (module: Module): string[] => {
    const used = new Set([module]);
    for (const { uses } of used)
      for (const other of modules) if (uses.includes(other.artifact)) used.add(other);
    return (['main', 'test'] as const).map((part) =>
      shortHash([...used].map((each) => own.get(each)?.[part]).join()),
    );
  };
  return new Map(modules.map((module) => [module, hashes(module)]));
}

/** Maven goes by file times and keeps resources whose source is gone, so only output of these very inputs may stay. */
function discardStaleOutput(run: RunSetup): void {
  for (const [{ folder }, [main, test]] of inputsOf(run, modulesIn(run))) {
    const target = path.posix.join(folder, 'target');
    if ([...run.files.keys()].some((file) => file.startsWith(`${target}/`))) continue;
    const inTarget = (name: string): string => path.join(run.root, target, name);
    const [builtMain, builtTest] = readText(inTarget(STAMP))?.split(' ') ?? [];
    const stale = builtMain !== main ? ['.'] : builtTest !== test ? TEST_OUTPUT : [];
    stale.map(inTarget).forEach(remove);
    mkdirSync(inTarget('.'), { recursive: true });
    writeFileSync(inTarget(STAMP), `${main} ${test}`);
  }
}

/** `java -cp target/classes Repro` needs classes that the sandbox does not borrow. Bash runs BASH_ENV before the check. */
function compileFirst({ invocations, env, root, scratch }: RunSetup): void {
  const call = invocations.find(
    ({ argv }) =>
      programName(argv[0]) === 'java' && argv.some((arg) => /\b(target|build)\/(test-)?classes\b/.test(arg)),
  );
  const tool = call && buildToolIn(call.directory);
  if (!call || !tool) return;
  const goal = tool.isMaven ? '--batch-mode test-compile' : '--no-daemon testClasses';
  env.BASH_ENV = toPosix(path.join(scratch, 'compile-java.sh'));
  const folder = quote(toPosix(path.resolve(root, call.directory)));
  writeFileSync(
    env.BASH_ENV,
    `unset BASH_ENV\n(cd ${folder} && ${tool.program} --offline --quiet ${goal} </dev/null 2>&1) || exit\n`,
  );
}

export function prepare(run: RunSetup): void {
  useOwnFolders(run);
  discardStaleOutput(run);
  compileFirst(run);
}

/** The files of each module that was on a test's class path as a jar from the local repository. */
export function leaks(run: RunSetup): string[] {
  const modules = modulesIn(run);
  const entries = (modules.length > 1 ? modules : [])
    .flatMap((module) => reportsOf(run, module).slice(0, 1))
    .flatMap(
      ({ text }) =>
        /name="surefire\.test\.class\.path" value="([^"]*)"/.exec(text)?.[1]?.split(path.delimiter) ?? [],
    )
    .filter((entry) => !entry.startsWith(run.root));
  const leaked = modules.filter(({ artifact }) =>
    entries.some((entry) => entry.split(/[\\/]/).at(-3) === artifact && entry.endsWith('.jar')),
  );
  return (leaked.length > 0 ? [...run.files.keys()] : [])
    .filter((file) => leaked.some((module) => module === moduleOf(file, modules)))
    .map((file) => path.join(run.projectRoot, file));
}
