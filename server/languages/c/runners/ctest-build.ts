import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { inPlace } from '../../../platform/barrier/rules';
import { namesIn, readText } from '../../../platform/files';
import { relativeInside, toPosix } from '../../../platform/paths';
import { runShell } from '../../../platform/process';
import { quote } from '../../../shell/words';
import { Relocation } from '../../../lab/sandbox/relocation';
import type { RunSetup } from '../../../lab/runners/runner';
import { flagValue } from '../../../shell/flags';

const CACHE = 'CMakeCache.txt';
const DEEPEST_FOLDER = 3;
const LONGEST_BUILD = 60 * 60_000;
export const LAST_TEST_LOG = 'Testing/Temporary/LastTest.log';

const cached = (cache: string, name: string): string =>
  new RegExp(`^${name}:\\w+=(.*)`, 'm').exec(cache)?.[1] ?? '';
const failureFile = ({ scratch }: RunSetup): string => path.join(scratch, 'cmake-failure');

/** A build in the source folder itself is ordinary ignored output. */
export function isBuildFolder(folder: string, root: string): boolean {
  const has = (name: string): boolean => existsSync(path.join(root, folder, name));
  return folder.split('/').length <= DEEPEST_FOLDER && has(CACHE) && !has('CMakeLists.txt');
}

export function buildFoldersIn(root: string, folder = ''): string[] {
  if (folder && isBuildFolder(folder, root)) return [folder];
  if (folder.split('/').length >= DEEPEST_FOLDER) return [];
  const isReadable = namesIn(path.join(root, folder)).length > 0;
  return (isReadable ? readdirSync(path.join(root, folder), { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory() && !/^(\.git|\.?venv|node_modules|target)$/.test(entry.name))
    .flatMap(({ name }) => buildFoldersIn(root, path.posix.join(folder, name)));
}

/** The places, absolute, that the line's own commands work in or run a program from. */
function placesNamed({ invocations }: RunSetup): string[] {
  return invocations.flatMap(({ argv, directory }) => [
    path.resolve(directory, flagValue(argv, /^--(test-dir|build)$/) ?? flagValue(argv, /^-C$/) ?? ''),
    path.resolve(directory, argv[0] ?? ''),
  ]);
}

/** The user's build folders that the line names. Behind a wrapper or a preset, the one that was last tested. */
function foldersInUse(run: RunSetup): string[] {
  const folders = buildFoldersIn(run.projectRoot);
  const places = placesNamed(run);
  const named = folders.filter((folder) =>
    places.some((place) => relativeInside(path.join(run.root, folder), place) !== undefined),
  );
  const testedAt = (folder: string): number =>
    statSync(path.join(run.projectRoot, folder, LAST_TEST_LOG), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const withTests = folders.filter((folder) =>
    existsSync(path.join(run.projectRoot, folder, 'CTestTestfile.cmake')),
  );
  return named.length > 0 ? named : withTests.sort((a, b) => testedAt(b) - testedAt(a)).slice(0, 1);
}

/** Starts the sandbox's own build folder from the user's options and fetched sources, and from none of their objects. */
function seed(folder: string, { root, projectRoot }: RunSetup): string {
  const [theirs, ours] = [path.join(projectRoot, folder), path.join(root, folder)];
  const cache = new Relocation(projectRoot, root).text(readText(path.join(theirs, CACHE)) ?? '');
  const seedFile = path.join(ours, 'ProbativeSeed.txt');
  const isOurs =
    relativeInside(root, cached(readText(path.join(ours, CACHE)) ?? '', 'CMAKE_CACHEFILE_DIR') || '/') !==
    undefined;
  if (isOurs && readText(seedFile) === cache) return cache;

  rmSync(ours, { recursive: true, force: true });
  mkdirSync(ours, { recursive: true });
  for (const file of [seedFile, path.join(ours, CACHE)]) writeFileSync(file, cache);
  const fetched = namesIn(path.join(theirs, '_deps'));
  for (const name of fetched.filter((each) => each.endsWith('-src')))
    cpSync(path.join(theirs, '_deps', name), path.join(ours, '_deps', name), { recursive: true });
  return cache;
}

/** After a failed build, the programs of an earlier state must not run in its name. */
function removePrograms(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory() && !/^(CMakeFiles|_deps)$/.test(entry.name)) removePrograms(file);
    if (
      entry.isFile() &&
      (entry.name.endsWith('.exe') || (!entry.name.includes('.') && statSync(file).mode & 0o100))
    )
      rmSync(file);
  }
}

/** CTest builds nothing, and the user's build folder is the fix. So the sandbox builds its own before each run. */
export async function rebuild(run: RunSetup): Promise<void> {
  if (![...run.files.keys()].some((file) => file.endsWith('CMakeLists.txt'))) return;
  // A build there would put the base's objects among the user's, and look newer than their source.
  run.confinement?.rules.mounts.push(...outsideBuildFolders(run).map((folder) => inPlace(folder, 'read')));
  // The `mkdir build` before a `cd build` is not repeated.
  for (const { directory } of run.invocations)
    if (relativeInside(run.root, directory) !== undefined) mkdirSync(directory, { recursive: true });
  for (const folder of foldersInUse(run)) {
    const cache = seed(folder, run);
    const [cmake, source] = ['CMAKE_COMMAND', 'CMAKE_HOME_DIRECTORY'].map((name) =>
      quote(cached(cache, name)),
    );
    const build = path.join(run.root, folder);
    const generator = cached(cache, 'CMAKE_GENERATOR');
    const keepGoing = generator.startsWith('Ninja') ? '-k 0' : generator === 'Unix Makefiles' ? '-k' : '';
    const chosen = run.invocations.map(({ argv }) => flagValue(argv, /^(-C|--build-config)$/)).find(Boolean);
    const configuration =
      chosen && cached(cache, 'CMAKE_CONFIGURATION_TYPES') ? `--config ${quote(chosen)}` : '';
    const { exitCode, output } = await runShell({
      script: `${cmake} -S ${source} -B . -DFETCHCONTENT_FULLY_DISCONNECTED=ON &&
        ${cmake} --build . ${configuration} --parallel ${availableParallelism()} -- ${keepGoing}`,
      cwd: build,
      env: run.env,
      confinement: run.confinement,
      deadline: LONGEST_BUILD,
      signal: run.signal,
    });
    if (exitCode === 0) continue;
    writeFileSync(failureFile(run), output);
    removePrograms(build);
  }
}

/** What our own build printed, if it failed. */
export const buildFailure = (run: RunSetup): string | undefined => readText(failureFile(run));

function outsideBuildFolders(run: RunSetup): string[] {
  return placesNamed(run).filter((place) => {
    const source = cached(readText(path.join(place, CACHE)) ?? '', 'CMAKE_HOME_DIRECTORY');
    return (
      source !== '' &&
      relativeInside(run.root, source) === undefined &&
      relativeInside(run.projectRoot, source) !== undefined
    );
  });
}

/** A build folder outside the project is built from the user's own files. */
export function builtOutside(run: RunSetup): string[] {
  return outsideBuildFolders(run).length > 0
    ? [...run.files.keys()].map((file) => toPosix(path.join(run.projectRoot, file)))
    : [];
}
