// Plain JavaScript may use a member that no declaration mentions. This module looks for the code that would supply it.
import { assemblyOf, filesUnder, hasWord } from '../../../../deps/deep/package-code';
import { folderOf, type Project } from '../../../../deps/project/project';
import type { DeepSource } from '../../../../deps/ecosystem';
import { escapeRegExp } from '../../../../platform/text';
import { installedPackage, type InstalledPackage } from '../installed/packages';
import { directDependencies } from '../manifest/manifests';

/** A package with more files than this is not searched, and so may supply anything. */
const MOST_FILES = 12_000;
/** Plug-ins add to a type near their entry, so only their outermost files are searched. */
const MOST_PLUGIN_FILES = 100;
const CODE = /\.([cm]?js|node)$/;

const isCode = (before: string): boolean => !/^\s*(\/\/|\/?\*\s|\/\*\*)|\s\/\/ /.test(before);
const isAssigned = (before: string, after: string): boolean =>
  /(?<!\b(this|exports))\.$/.test(before) && /^\s*(\?\?|\|\|)?=(?![=>])/.test(after);
const isDefined = (before: string, after: string): boolean =>
  isAssigned(before, after) ||
  /['"]$/.test(before) ||
  (/(^|[{,]|async|function)\s*$/.test(before) && /^(:|\(.*\) ?\{)/.test(after));

/** Whether the file tests for the name, expects a throw, or gives the variable another value, which has another type. */
export function isAllowedFor({ text }: DeepSource, name: string, start: number): boolean {
  const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
  const use = `(?<![\\w$])[\\w$.?]*${escapeRegExp(name)}(?![\\w$.(])`;
  const variable = escapeRegExp(/([\w$]+)\.$/.exec(before)?.[1] ?? '\0');
  return (
    new RegExp(`(typeof |!|if ?\\()${use}|${use}\\s*(\\?|&&|\\|\\||[!=]==?)`).test(text) ||
    new RegExp(`(?<![\\w$.]|(?:const|let|var) )${variable} ?=[^=>]`).test(text) ||
    /(throws?|rejects|expect)\(\s*(async )?(\(\) ?=>|function ?\(\))\s*\{?\s*[^\n]*$/.test(
      text.slice(Math.max(0, start - 200), start),
    )
  );
}

/** `added` by the project or a plug-in, `mentioned` in installed code that might supply it, or `absent`. */
export function presenceOf(
  project: Project,
  { file }: DeepSource,
  owner: InstalledPackage,
  name: string,
): 'added' | 'mentioned' | 'absent' {
  const isIn = (files: string[], test: typeof isAssigned): boolean =>
    files.some((one) => hasWord(project.skim(one) ?? '', name, (a, b) => isCode(a) && test(a, b)));
  const dependencies = Object.keys(owner.fields.dependencies ?? {}).flatMap(
    (key) => installedPackage(project, owner.folder, key) ?? [],
  );
  const plugins = [...directDependencies(project, folderOf(file)), ...dependencies]
    .filter(({ folder }) => folder !== owner.folder)
    .flatMap(({ folder }) => filesUnder(project, folder, CODE, MOST_PLUGIN_FILES));
  const sources = project.files.filter((one) => /\.([cm]?[jt]s|[jt]sx|vue|svelte|patch)$/.test(one));
  if (isIn(sources, isDefined) || isIn(plugins, isAssigned)) return 'added';
  const code = filesUnder(project, owner.folder, CODE, MOST_FILES);
  const assembly = assemblyOf(name);
  const makesNames = (text: string): boolean =>
    /(=|return|default) ?new Proxy\(/.test(text) || assembly?.test(text) === true;
  const mayMake =
    code.length >= MOST_FILES ||
    code.some((one) => one.endsWith('.node') || makesNames(project.skim(one) ?? ''));
  return mayMake || isIn(code, () => true) || isIn(plugins, isDefined) ? 'mentioned' : 'absent';
}
