import { existsSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { entriesIn, readText } from '../../platform/files';
import { entriesOf, git } from '../../project/git';

/** Installed packages and tools' own state, which are never the project's files. */
const INSTALLED =
  /(^|\/)(node_modules|bower_components|jspm_packages|site-packages|__pycache__|__pypackages__|\.(git|hg|svn|jj|venv|tox|nox|yarn|pnpm-store|gradle|cache))\//;
/** Folders whose content is somebody else's, generated, or wrong on purpose. */
const PASSED_OVER =
  /(^|\/)(([\w.]+[-_.])?_*fixtures?_*|__testfixtures__|test[-_]?data|expect(ed|[-_]?data)|goldens?|__snapshots__|_?vendor(ed)?|third[-_]?party|3rd[-_]?party|dist|coverage|flow-typed|\.(next|nuxt|output|svelte-kit|astro|turbo|docusaurus|vscode-test))\/|[.-]min\.[cm]?js$|(^|\/)\.pnp\.[\w.]+$/i;

export function isInstalled(file: string): boolean {
  return INSTALLED.test(file);
}

/** Whether a file gets no findings for lying among fixtures, vendored code or build output. */
export function isPassedOver(file: string): boolean {
  return PASSED_OVER.test(file) || INSTALLED.test(file);
}

/** The top of the work tree around `folder`. A home folder under version control is not one project. */
export function workTreeAround(folder: string, home: string): string | undefined {
  for (let top = folder; top === folder || top !== home; top = path.dirname(top)) {
    if (existsSync(path.join(top, '.git'))) return top;
    if (top === path.dirname(top)) break;
  }
  return undefined;
}

type Rules = { folder: string; rules: Ignore }[];

function isIgnored(file: string, above: Rules): boolean {
  for (const { folder, rules } of above.toReversed()) {
    const { ignored, unignored } = rules.test(file.slice(folder.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function walk(root: string, folder: string, above: Rules, into: string[]): string[] {
  const entries = entriesIn(path.join(root, folder));
  const holds = (name: string): boolean => entries.some((entry) => entry.name === name);
  // A Python environment or a build cache, whatever its name.
  if (folder && (holds('pyvenv.cfg') || holds('conda-meta') || holds('CACHEDIR.TAG'))) return into;
  const own = holds('.gitignore') && readText(path.join(root, folder, '.gitignore'));
  const rules = own ? [...above, { folder, rules: ignore({ allowRelativePaths: true }).add(own) }] : above;
  for (const entry of entries) {
    const name = folder + entry.name + (entry.isDirectory() ? '/' : '');
    if (isInstalled(name) || isIgnored(name, rules)) continue;
    if (entry.isDirectory()) walk(root, name, rules, into);
    else if (entry.isFile() || entry.isSymbolicLink()) into.push(name);
  }
  return into;
}

/** The files under `root` that are not ignored, as `/` paths. Git's list may hold files that were just deleted. */
export async function listFiles(root: string, useGit: boolean): Promise<string[]> {
  const listing = useGit
    ? await git(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).catch(() => undefined)
    : undefined;
  if (listing === undefined) return walk(root, '', [], []);
  return [...new Set(entriesOf(listing))].filter((file) => !isInstalled(file) && !file.endsWith('/'));
}
