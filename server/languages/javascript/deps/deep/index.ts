import path from 'node:path';
import type { DeepLook, DeepSource } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import { doubted, lacking, type Problem } from '../../../../deps/reference';
import { toPosix } from '../../../../platform/paths';
import { remember } from '../../../../formats/maps';
import { isDeclaration } from '../installed/entries';
import { installedPackage, moduleFolders, type InstalledPackage } from '../installed/packages';
import { declarationOf, directDependencies } from '../manifest/manifests';
import { splitSpecifier, typesPackageOf } from '../names';
import { meets } from '../package-use';
import { exportTable } from '../installed/exports';
import { isMocked } from '../resolve/patches';
import { providerOf } from '../resolve/providers';
import { codeBlocks } from '../source/blocks';
import { compilerFor, undeclaredNames } from './compiler';
import { checkOwnImports } from './own-imports';
import { isInstalled, isTypeScript, type TypeQuestion, type UndeclaredName } from './question';
import { isAllowedFor, presenceOf } from './run-time';

const COMPONENT = /\.(vue|svelte|astro)$/;
const SOURCE = /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro)$/;

/** Starting the compiler takes a second, so it is spared where no line could name anything of a package. */
function mayNamePackage(project: Project, { file, text, lines }: DeepSource): boolean {
  return (
    moduleFolders(project, folderOf(file)).length > 0 &&
    /\b(from ?|require ?\(|import ?\()['"](?!node:)/.test(text) &&
    !text.includes('@flow') &&
    lines.some(({ start, end }) =>
      /^(?!\s*(\/\/|\/?\*)).*(\.[A-Za-z_$]|[\w$] ?[:,}]|^\s*\w+\s*$)/m.test(text.slice(start, end)),
    )
  );
}

/** A component is read as a script of the same length, with blanks for its markup. */
function asScript(project: Project, { file, text, lines }: DeepSource): TypeQuestion['files'][0] {
  if (!COMPONENT.test(file)) return { file: project.absolute(file), text, lines };
  const script = codeBlocks(file, text).reduce((all, block) => all.padEnd(block.start) + block.text, '');
  return {
    file: `${project.absolute(file)}.${/\blang=["']ts/.test(text) ? 'ts' : 'js'}`,
    text: script,
    lines,
  };
}

/** The package that a declaration file describes: the one with the code if that is installed, else the file's own. */
function packageOf(project: Project, folder: string, file: string): InstalledPackage | undefined {
  const [, above = '', key = ''] = /^(.*)\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file) ?? [];
  // The types of `express` lie in `@types/express-serve-static-core`, which `@types/express` depends on.
  const described = directDependencies(project, folder).find(({ name = '' }) => {
    const types = installedPackage(project, folder, typesPackageOf(name));
    return (
      key.startsWith(typesPackageOf(name)) &&
      (types?.name === key || Object.hasOwn(types?.fields.dependencies ?? {}, key))
    );
  });
  return described ?? installedPackage(project, above, key);
}

/** Whether the code that runs may be other than what is installed: a mock, an alias or another release. */
function isReplaced(
  project: Project,
  source: DeepSource,
  { name = '', version = '' }: InstalledPackage,
): boolean {
  const folder = folderOf(source.file);
  const spec = declarationOf(project, folder, name);
  return (
    (spec?.from === 'registry' && !meets(version, spec.wanted)) ||
    isMocked({ source, request: name }) ||
    project.files.some((file) => file.includes(`__mocks__/${name}`)) ||
    providerOf(project, folder, name)?.endsWith('.d.ts') === false
  );
}

function problemOf(found: UndeclaredName, message: string, homes?: string[]): Problem {
  return lacking('missing-symbol', { ...found, text: found.name }, message, found.known, { homes });
}

/** Only another TypeScript source is held against the code. A built declaration may be out of date. */
function judgeOwn(project: Project, source: DeepSource, found: UndeclaredName): Problem | undefined {
  const { declaration, owner, role, name } = found;
  const file = toPosix(path.relative(project.root, declaration));
  if (file === source.file || isDeclaration(file) || project.unsaved.has(file)) return undefined;
  return { ...problemOf(found, `"${owner}" (${file}) has no ${role} "${name}".`), ownFile: true };
}

async function judgeInstalled(
  project: Project,
  source: DeepSource,
  found: UndeclaredName,
): Promise<Problem | undefined> {
  const { declaration, owner, role, name, start } = found;
  const installed = packageOf(project, folderOf(source.file), declaration);
  // Node.js's modules are held against a table, since their types often lag behind the release in use.
  if (!installed || installed.name === '@types/node' || isReplaced(project, source, installed))
    return undefined;
  const release = [installed.name, installed.version].filter(Boolean).join(' ');
  const subject = role === 'export' && owner === installed.name ? 'The' : `"${owner}" of the`;
  const subpath = splitSpecifier(owner)?.subpath ?? '';
  const table = found.isOfModule && (await exportTable(project, folderOf(source.file), installed, subpath));
  const message = `${subject} installed ${release} has no ${role} "${name}".`;
  const problem = problemOf(found, message, table ? table.homesOf(name) : []);
  if (isTypeScript(source.file)) return problem;

  if (installed.name?.startsWith('@types/') || isAllowedFor(source, name, start)) return undefined;
  if (role === 'option') return doubted(problem, 'It is ignored, unless the package passes it on.');
  const presence = presenceOf(project, source, installed, name);
  if (presence === 'absent')
    return found.wouldThrow ? problem : doubted(problem, 'Reading it gives undefined.');
  return presence === 'mentioned' && found.wouldThrow && !name.startsWith('_')
    ? doubted(problem, 'Its types lack the name, but installed code may add it at run time.')
    : undefined;
}

export const lookDeep: DeepLook = async function* (sources, project, signal) {
  const byConfig = new Map<string | undefined, DeepSource[]>();
  for (const source of sources) {
    for (const block of codeBlocks(source.file, source.text))
      for (const problem of checkOwnImports(project, source, block)) yield [source, problem];
    const [config] = project.above(source.file, 'tsconfig.app.json', 'tsconfig.json', 'jsconfig.json');
    if (mayNamePackage(project, source)) remember(byConfig, config, () => []).push(source);
  }
  for (const [config, group] of byConfig) {
    const home = folderOf(config ?? '');
    const question = {
      compiler: compilerFor(project, folderOf(config ?? group[0]?.file ?? '')),
      config: config && project.absolute(config),
      files: group.map((source) => asScript(project, source)),
      others: project.files
        .filter((file) => file.startsWith(home) && SOURCE.test(file) && !project.folders.isPassedOver(file))
        .map((file) => project.absolute(file)),
    };
    for (const found of await undeclaredNames(question, signal)) {
      const source = group[found.source];
      const judge = isInstalled(found.declaration) ? judgeInstalled : judgeOwn;
      const problem = source && (await judge(project, source, found));
      if (problem) yield [source, problem];
    }
  }
};
