import minVersion from 'semver/ranges/min-version';
import { escapeRegExp } from '../../../../platform/text';
import { stringAt } from '../../../../formats/tree';
import { didYouMean, nearNames } from '../../../../deps/judge/near-names';
import { cached } from '../../../../deps/project/project';
import {
  beyondTable,
  lacking,
  problem,
  resolved,
  type Named,
  type Problem,
} from '../../../../deps/reference';
import { lazyTable, wordSet } from '../../../../deps/table';
import { installedPackage } from '../installed/packages';
import { manifestsOver } from '../manifest/manifests';
import { isRange } from '../names';
import { unknownCalls, unknownNames } from '../source/members';
import type { JsToken } from '../source/tokens';
import { isPatchedIn } from './patches';
import { allowsTypes, type JsFileContext } from './site';

interface BuiltinsTable {
  newest: number;
  modules: Record<string, { needsPrefix?: boolean; members: string; gone?: string }>;
}

/** Their members depend on the platform, on how the process was started, or on the program that embeds Node.js. */
const VARYING = /^(process|constants|cluster|domain|module|console|sys|repl|_.*)$/;

const builtins = lazyTable('node-builtins.json', ({ newest, modules }: BuiltinsTable) => {
  const rows = Object.entries(modules).map(
    ([name, row]) =>
      [name, { ...row, members: wordSet(row.members), gone: wordSet(row.gone ?? '') }] as const,
  );
  return { newest, modules: new Map(rows) };
});

/** Whether a name without the `node:` prefix loads one of Node.js's modules. */
export function isBareBuiltin(name: string): boolean {
  const builtin = builtins().modules.get(name);
  return builtin !== undefined && !builtin.needsPrefix;
}

/** The newest major release that the project says it runs on or is typed against. */
export const projectRelease = cached((project, folder: string): number => {
  const ranges = [
    ...project.inAndAbove(folder, '.nvmrc', '.node-version').map((file) => project.read(file)?.trim()),
    ...manifestsOver(project, folder).flatMap(({ root, dependencies }) => [
      stringAt(root, 'engines', 'node'),
      stringAt(root, 'volta', 'node'),
      dependencies.get('@types/node'),
    ]),
  ];
  const majors = ranges.map((range) =>
    range && isRange(range) ? (minVersion(range, { loose: true })?.major ?? 0) : 0,
  );
  return Math.max(0, ...majors);
});

function unlessNewer({ project, folder }: JsFileContext, found: Problem): Problem {
  const release = Math.max(parseInt(process.versions.node), projectRelease(project, folder));
  const { newest } = builtins();
  return release > newest ? beyondTable(found, `Node.js ${newest}`, `Node.js ${release}`) : found;
}

/** Types come and go between releases of @types/node, and projects add their own, so those files decide. */
function isType(site: JsFileContext, module: string, name: string): boolean {
  const { project, folder } = site;
  if (!allowsTypes(site)) return false;
  const types = installedPackage(project, folder, '@types/node');
  const declaration = new RegExp(
    `\\b(interface|type|class|function|const|namespace) ${escapeRegExp(name)}\\b`,
  );
  const isAddedIn = (text = ''): boolean => text.includes('declare module') && declaration.test(text);
  return (
    (types && declaration.test(project.read(`${types.folder}/${module}.d.ts`) ?? '')) ||
    (/^[A-Z]/.test(name) &&
      project.files.some((file) => /\.[cm]?tsx?$/.test(file) && isAddedIn(project.skim(file))))
  );
}

function checkMembers(
  site: JsFileContext,
  module: string,
  find: (isKnown: (name: string) => boolean) => JsToken[],
): Problem[] {
  const builtin = builtins().modules.get(module);
  if (!builtin || VARYING.test(module)) return [];
  const isKnown = (name: string): boolean =>
    builtin.members.has(name) ||
    name === 'default' ||
    name.startsWith('_') ||
    (!builtin.gone.has(name) && isType(site, module, name)) ||
    isPatchedIn(site, module, name);
  return find(isKnown).map((name) => {
    const gone = `"${name.text}" is gone from "node:${module}" in current releases of Node.js.`;
    if (builtin.gone.has(name.text)) return problem(name, 'removed', name.text, gone);
    return unlessNewer(
      site,
      lacking('missing-symbol', name, `"node:${module}" has no export "${name.text}".`, builtin.members),
    );
  });
}

/** Checks an import that can only mean one of Node.js's own modules. */
export function checkBuiltin(site: JsFileContext): Named[] {
  const { request, specifier, names, wholes, fallback, block } = site;
  const module = request.replace(/^node:/, '');
  const { modules } = builtins();
  const fine = resolved(specifier, request, 'Built into Node.js.');
  if (site.isGuarded) return modules.has(module) ? [fine] : [];
  if (!modules.has(module)) {
    const suggestions = nearNames(module, modules.keys()).map((name) => `node:${name}`);
    const message = `Node.js has no module "${request}".${didYouMean(suggestions)}`;
    return [unlessNewer(site, problem(specifier, 'missing-module', request, message, { suggestions }))];
  }
  const locals = fallback ? [...wholes, fallback] : wholes;
  const promises = names.flatMap(({ exported, local }) =>
    local && exported.text === 'promises' ? [local] : [],
  );
  return [
    fine,
    ...checkMembers(site, module, (isKnown) => [
      ...unknownNames(block, names, isKnown),
      ...locals.flatMap((local) => unknownCalls(block, local, isKnown)),
    ]),
    // `fs.promises` is the module `fs/promises`.
    ...checkMembers(site, `${module}/promises`, (isKnown) => [
      ...promises.flatMap((local) => unknownCalls(block, local, isKnown)),
      ...locals.flatMap((local) => unknownCalls(block, local, isKnown, 'promises')),
    ]),
  ];
}
