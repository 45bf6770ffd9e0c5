import type { SourceText } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import { isSettled, relocated, resolved, type Named, type PackageUse } from '../../../../deps/reference';
import type { Range } from '../../../../formats/positions';
import { installedPackage } from '../installed/packages';
import { declarationOf, declaredOver, manifestsOver, ownPackages } from '../manifest/manifests';
import { workspaceSettings } from '../manifest/workspace-settings';
import { readSpec, splitSpecifier, typesPackageOf, type Spec } from '../names';
import { localOrigin, meets, npmSpecifierUse, packageUse } from '../package-use';
import { askRegistry } from '../registry/ask';
import { codeBlocks } from '../source/blocks';
import { scanImports } from '../source/scan';
import { configuredAlias, hiddenAliasDoubt, likelyOwnCode } from './aliases';
import { checkBuiltin, isBareBuiltin } from './builtins';
import { checkContents } from './contents';
import { hostOf } from './hosts';
import { declaresModule } from './providers';
import { allowsTypes, type JsFileContext } from './site';

/** The package's name at the start of a specifier. */
const nameIn = ({ start }: Range, name: string): Range => ({ start, end: start + name.length });

const fine = (site: JsFileContext, note: string): Named[] => [resolved(site.specifier, site.request, note)];

/** What a declared dependency stands for, through a catalog if need be. */
async function declaredSpec({ project, folder }: JsFileContext, key: string): Promise<Spec | undefined> {
  const spec = declarationOf(project, folder, key);
  if (spec?.from !== 'catalog') return spec;
  const listed = (await workspaceSettings(project, folder)).catalogs.get(spec.catalog)?.get(key);
  return listed === undefined ? spec : readSpec(key, listed);
}

/** Whether an @types package describes the module: its own, or one that declares several. */
function hasTypes({ project, folder, request }: JsFileContext, name: string): boolean {
  const own = typesPackageOf(name);
  if (declarationOf(project, folder, own) ?? installedPackage(project, folder, own)) return true;
  return declaredOver(project, folder).some(([key]) => {
    const installed = /^@types\/|types$/.test(key) && installedPackage(project, folder, key);
    return installed && declaresModule(project, `${installed.folder}/index.d.ts`, request);
  });
}

/** As in `import { Feature } from 'geojson'`. A scoped name may be private, and is not asked about under @types. */
function mayBeTypesAlone(site: JsFileContext, name: string): boolean {
  const namesTypes =
    site.names.length > 0 && site.names.every(({ exported }) => /^[A-Z]/.test(exported.text));
  return (
    allowsTypes(site) &&
    !name.startsWith('@') &&
    (site.isTypeOnly || namesTypes || site.source.file.includes('.d.'))
  );
}

function undeclaredUse(site: JsFileContext, name: string): PackageUse {
  const { project, folder, specifier } = site;
  const use = packageUse(project, folder, { ...nameIn(specifier, name), name, role: 'import' });
  return {
    ...use,
    manifest: manifestsOver(project, folder)[0]?.file,
    doubt: site.isGuarded ? 'The code expects that it may be absent.' : hiddenAliasDoubt(site),
    lookUp: async (ask) => {
      const answers = await use.lookUp(ask);
      if (answers[0]?.status !== 'absent' || !mayBeTypesAlone(site, name)) return answers;
      const types = await askRegistry(project, folder, typesPackageOf(name), ask);
      return types.status === 'found' ? [types] : answers;
    },
  };
}

function checkUndeclared(site: JsFileContext, name: string): Named[] {
  const { project } = site;
  if (hasTypes(site, name)) return fine(site, 'Described by a package of types.');
  if (ownPackages(project).unpublished.has(name))
    return fine(site, 'Another manifest of this repository takes it from outside the registry.');
  const use = undeclaredUse(site, name);
  const ownCode = use.present ? undefined : likelyOwnCode(site);
  return ownCode ? fine(site, ownCode) : [use];
}

async function checkPackage(site: JsFileContext, name: string, subpath: string): Promise<Named[]> {
  const { project, folder, specifier } = site;
  const broken = manifestsOver(project, folder).find(({ isBroken }) => isBroken);
  if (broken) return fine(site, `Not checked until ${broken.file} parses again.`);
  const origin = await localOrigin(project, folder, name);
  if (origin) return fine(site, origin);
  const spec = await declaredSpec(site, name);
  const installed = installedPackage(project, folder, name);
  // After a change of version and before the next install, the files are those of another release.
  const isCurrent =
    installed &&
    !installed.isLinked &&
    (spec?.from !== 'registry' || meets(installed.version ?? '', spec.wanted));
  // What happens to be hoisted is not what a document's reader will install.
  const contents =
    isCurrent && (spec || !site.source.isSnippet)
      ? await checkContents(site, { installed, name, subpath })
      : [];
  if (!spec) return [...checkUndeclared(site, name), ...contents];
  if (spec.from !== 'registry')
    return [...fine(site, 'Declared, and not taken from the npm registry.'), ...contents];
  const range = nameIn(specifier, name);
  return [
    packageUse(project, folder, { ...range, name: spec.name, key: name, role: 'declared-import' }),
    ...contents,
  ];
}

/** Whether the specifier can only mean Node.js's own module. A declared namesake is a stand-in for browsers. */
function meansBuiltin({ project, folder, request }: JsFileContext, name: string): boolean {
  if (!isBareBuiltin(name) || request.endsWith('/') || request.startsWith('process/')) return false;
  const hasNamesake = declarationOf(project, folder, name) !== undefined;
  return !hasNamesake && (isBareBuiltin(request) || !installedPackage(project, folder, name));
}

async function checkSpecifier(site: JsFileContext): Promise<Named[]> {
  const { project, folder, request, specifier, source } = site;
  if (request.startsWith('node:')) return checkBuiltin(site);
  if (request.startsWith('npm:')) return npmSpecifierUse(project, folder, request, specifier.start);
  const host = hostOf(request, project, folder, source.isSnippet);
  if (host) return fine(site, `Provided by ${host}.`);
  const parts = specifier.text.includes('!') ? undefined : splitSpecifier(request);
  if (!parts) return fine(site, 'Not a package name: an alias, a virtual module or an address.');
  if (meansBuiltin(site, parts.name)) {
    const ownCode = isBareBuiltin(request) ? undefined : likelyOwnCode(site);
    return ownCode ? fine(site, ownCode) : checkBuiltin(site);
  }
  return isBareBuiltin(request)
    ? fine(site, 'Built into Node.js.')
    : checkPackage(site, parts.name, parts.subpath);
}

/** Aliases are costly to gather and most imports are plainly fine, so they are consulted only for the rest. */
async function checkSite(site: JsFileContext): Promise<Named[]> {
  const references = await checkSpecifier(site);
  const alias = references.every(isSettled) ? undefined : configuredAlias(site);
  return alias ? fine(site, alias) : references;
}

export async function checkImports(source: SourceText, project: Project): Promise<Named[]> {
  const folder = folderOf(source.file);
  const references: Named[] = [];
  for (const block of codeBlocks(source.file, source.text)) {
    for (const found of scanImports(block)) {
      const request = found.specifier.text.replace(/(?<=.)[?#].*/, '');
      const site = { ...found, project, source, folder, block, request };
      for (const reference of await checkSite(site))
        references.push(block.start > 0 ? relocated(reference, (offset) => offset + block.start) : reference);
    }
  }
  return references;
}
