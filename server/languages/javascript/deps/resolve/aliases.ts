import path from 'node:path';
import { foldersAbove } from '../../../../platform/paths';
import { cached, folderOf, type Project } from '../../../../deps/project/project';
import { manifestsOver } from '../manifest/manifests';
import { isMocked } from './patches';
import { providerOf, readAmbientModules, toolConfigsOver } from './providers';
import type { JsFileContext } from './site';
import { readConfigRoots } from './tool-config';
import { compilerSettings } from './tsconfig';

/** Folders that projects commonly make a root for bare specifiers, in ways that leave no trace here. */
const USUAL_ROOTS = ['', 'src', 'app', 'lib', '__mocks__', 'app/javascript', 'resources/js', 'assets/js'];
/** What projects commonly call their own folders. */
const CUSTOMARY_ALIAS =
  /^@?(src|app|apps|libs?|components?|utils?|hooks|pages|layouts?|assets|styles|services|stores?|config|shared|common|core|features|modules|models|views|helpers|constants|api|ui|server|client|tests?|workspace|repo|monorepo|local)\//;
const SOURCE_EXTENSION = /(\.d)?\.([cm]?[jt]sx?|json|vue|svelte)$/;
const BUNDLER_PROGRAM = /(vite|webpack|rollup|rspack|nuxt|astro|babel|metro).*\.[cm]?[jt]s$/;

/** Whether the request names a file or folder under `root`, with any source extension. */
function existsUnder(project: Project, root: string, request: string): boolean {
  const target = path.resolve(project.root, root, request);
  const stem = path.basename(target).replace(/\.[cm]?js$/, '');
  return project
    .list(path.dirname(target))
    .some((name) => name === stem || name.replace(SOURCE_EXTENSION, '') === stem);
}

function matchesPath({ project, request }: JsFileContext, pattern: string, roots: string[]): boolean {
  const [head = '', tail] = pattern.split('*');
  if (tail === undefined) return request === head;
  if (!request.startsWith(head)) return false;
  // `@*` would match every scope.
  if (head !== '@') return request.endsWith(tail);
  return roots.some(
    (root) =>
      existsUnder(project, root, request.slice(1)) || existsUnder(project, root, `src/${request.slice(1)}`),
  );
}

/** A sentence on the setting by which the project maps this specifier, if there is one. It wins over a package. */
export function configuredAlias(site: JsFileContext): string | undefined {
  const { project, folder, request, source } = site;
  const { patterns, roots } = compilerSettings(project, folder);
  const mapped = patterns.find(({ pattern }) => matchesPath(site, pattern, roots));
  if (mapped) return `An alias from ${mapped.file}.`;
  if (roots.some((root) => existsUnder(project, root, request)))
    return "A file under the compiler's base folder.";
  if (readAmbientModules(source.text)(request)) return 'Declared in this file.';
  const provider = providerOf(project, folder, request);
  return provider && `Provided by ${provider}.`;
}

/** The folders in which a bare specifier may be found without a package. */
const searchRoots = cached((project, folder: string): string[] => {
  const homes = [...manifestsOver(project, folder).map(({ file }) => folderOf(file)), ''];
  const configured = [...toolConfigsOver(project, folder), ...project.inAndAbove(folder, '.env')].flatMap(
    (file) =>
      (project.parsed(file, readConfigRoots) ?? []).flatMap((root) =>
        [folderOf(file), ...homes].map((base) => path.posix.join(base, root)),
      ),
  );
  return [
    ...new Set([
      ...homes.flatMap((home) => USUAL_ROOTS.map((root) => path.posix.join(home, root))),
      ...configured,
    ]),
  ];
});

/** A sentence on the project's own code that a specifier most likely means, when no manifest declares it. */
export function likelyOwnCode(site: JsFileContext): string | undefined {
  const { project, folder, request, source } = site;
  if (source.isSnippet && CUSTOMARY_ALIAS.test(request)) return "Taken for one of the reader's own folders.";
  // A file that merely shares its name with the package that it wraps is not that package.
  if (request === path.posix.basename(source.file).replace(/\..*/, '')) return undefined;
  const roots = [
    ...searchRoots(project, folder),
    ...(request.includes('/') ? foldersAbove(source.file) : []),
  ];
  if (roots.some((root) => existsUnder(project, root, request.replace(/^@/, ''))))
    return 'A file of this project.';
  return source.text.includes('virtual: true') && isMocked(site) ? 'A virtual mock of this file.' : undefined;
}

/** A bundler's configuration is a program, and can take aliases from a preset where we don't see them. */
export function hiddenAliasDoubt({ project, folder, request }: JsFileContext): string | undefined {
  if (!CUSTOMARY_ALIAS.test(request)) return undefined;
  const program = toolConfigsOver(project, folder).find((file) => BUNDLER_PROGRAM.test(file));
  return program && `It may be an alias that ${program} takes from elsewhere.`;
}
