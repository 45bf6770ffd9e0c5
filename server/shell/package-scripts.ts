import path from 'node:path';
import { parseJson, readText } from '../platform/files';
import { relativeInside } from '../platform/paths';
import { programIndex, programName } from './wrappers';

/** A package manager asked to run something: a script of that name or, failing that, an installed program. */
export interface ScriptCall {
  name: string;
  /** Where in the manager's arguments the name stands. */
  nameIndex: number;
  /** Where the manager starts looking for package.json. */
  directory: string;
  /** It runs in workspaces that we don't work out. */
  inWorkspaces: boolean;
}

export interface PackageScripts {
  /** The absolute path of package.json. */
  file: string;
  scripts: Record<string, string>;
}

/** One state of the project, for the scripts and recipes in it. Paths are absolute. */
export interface ProjectFiles {
  read: (file: string) => Promise<string | undefined>;
  /** The package.json of each of its own packages. */
  manifests: () => Promise<string[]>;
}

const DIRECTORY_FLAG = /^(--prefix|-C|--dir|--cwd)$/;
const WORKSPACE_FLAG = /^(--workspace|--filter|-F|--include|--exclude|--from)$/;
const ALL_WORKSPACES_FLAG = /^(--workspaces|-ws|-r|--recursive)$/;
const OWN_COMMANDS =
  /^(i|install|ci|add|remove|rm|uninstall|update|up|upgrade|publish|pack|link|unlink|init|create|version|audit|dedupe|prune|login|config|cache|ls|list|view|info|why|outdated|deploy)$/;

/** Nothing when `argv` is no package manager; `own` when it is one of the manager's own commands. */
export function scriptCallOf(argv: string[], cwd: string): ScriptCall | 'own' | undefined {
  const manager = programName(argv[0]);
  const isNodeRun = manager === 'node' && argv[1] === '--run';
  if (!/^(npm|pnpm|yarn|bun)$/.test(manager) && !isNodeRun) return undefined;
  const call = { directory: cwd, inWorkspaces: false };
  const operands: number[] = [];
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  for (let at = 1; at < end; at += 1) {
    const [flag = '', inline] = (argv[at] ?? '').split(/=(.*)/s);
    const isWorkspaceFlag = WORKSPACE_FLAG.test(flag) || (manager === 'npm' && flag === '-w');
    const isYarnWorkspace = manager === 'yarn' && operands.length === 0 && /^workspaces?$/.test(flag);
    // Only npm reads its own flags after the script's name.
    if (manager !== 'npm' && operands.some((index) => !/^(run|exec)$/.test(argv[index] ?? ''))) break;
    if (DIRECTORY_FLAG.test(flag)) call.directory = path.resolve(cwd, inline ?? argv[++at] ?? '');
    else if (isWorkspaceFlag || isYarnWorkspace) at += inline === undefined && argv[at + 1] !== 'run' ? 1 : 0;
    else if (!flag.startsWith('-')) operands.push(at);
    call.inWorkspaces ||= isWorkspaceFlag || isYarnWorkspace || ALL_WORKSPACES_FLAG.test(flag);
  }
  const [first = -1, second = -1] = operands;
  const verb = argv[first];
  if (verb === undefined) return 'own';
  if (/^(run|run-script|exec)$/.test(verb))
    return second < 0 ? 'own' : { ...call, name: argv[second] ?? '', nameIndex: second };
  if (manager === 'bun' && verb === 'test') return undefined;
  if (/^(test|t|tst)$/.test(verb) && !isNodeRun) return { ...call, name: 'test', nameIndex: first };
  return manager === 'npm' || OWN_COMMANDS.test(verb) ? 'own' : { ...call, name: verb, nameIndex: first };
}

/** The program and arguments of a call that names no script, as in `pnpm vitest run`. */
export function programOfCall(argv: string[], call: ScriptCall): string[] {
  const rest = argv.slice(call.nameIndex);
  return rest.slice(programIndex(rest));
}

/** A file of the given state of the project, or of the working tree when no state is given. */
export async function readProjectFile(
  file: string,
  { project }: { project?: ProjectFiles },
): Promise<string | undefined> {
  return project ? project.read(file) : readText(file);
}

/** The scripts of the nearest package.json at or above `directory`, inside `root`. */
export async function scriptsAt(
  directory: string,
  { root, project }: { root: string; project?: ProjectFiles },
): Promise<PackageScripts | undefined> {
  for (let folder = directory; ; folder = path.dirname(folder)) {
    const file = path.join(folder, 'package.json');
    const text = (await project?.read(file)) ?? readText(file);
    if (text !== undefined) {
      const declared = (parseJson(text) as { scripts?: object } | null | undefined)?.scripts ?? {};
      return {
        file,
        scripts: Object.fromEntries(Object.entries(declared).filter(([, line]) => typeof line === 'string')),
      };
    }
    if (folder === path.dirname(folder) || relativeInside(root, folder) === '') return undefined;
  }
}
