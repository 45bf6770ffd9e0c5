import path from 'node:path';
import { stringAt } from '../../../../formats/tree';
import type { Project } from '../../../../deps/project/project';
import type { Problem } from '../../../../deps/reference';
import { manifestIn } from '../manifest/manifest';
import { readOutline, type PathUse } from '../source/outline';
import { missingSegment } from './standard';

/** A crate with more source than this is not searched. */
const MAX_BYTES = 8 * 2 ** 20;
const MAX_DEPTH = 12;
/** Macros that put names together from parts, and globs inside macros, which the outline leaves out. */
const MAKES_NAMES = /\b(paste|pastey|concat_idents|seq)!|\$\{concat|^[ \t]+pub use [^;]*\*/m;

function sourceFiles(project: Project, folder: string, depth = 0): string[] {
  return project.list(folder).flatMap((name) => {
    const entry = path.join(folder, name);
    if (name.endsWith('.rs')) return [entry];
    return depth < MAX_DEPTH && project.isFolder(entry) ? sourceFiles(project, entry, depth + 1) : [];
  });
}

/** A name that survives only in a comment is no item. */
const withoutComments = (text = ''): string => text.replace(/^[ \t]*\/\/.*/gm, '');

function textsUnder(project: Project, folder: string): string[] | undefined {
  const files = sourceFiles(project, folder);
  const size = files.reduce((sum, file) => sum + project.sizeOf(file), 0);
  return size > MAX_BYTES ? undefined : files.map((file) => withoutComments(project.read(file)));
}

/** Macros can make any item, so a name is denied only when the whole crate never spells it and has no way to make it. */
function provablyLacks(project: Project, top: string, file: string, name: string): boolean {
  const word = new RegExp(`\\b${name}\\b`);
  const own = withoutComments(project.read(file));
  const outline = word.test(own) || MAKES_NAMES.test(own) ? undefined : project.parsed(file, readOutline);
  if (!outline || outline.paths.some(({ isGlob, isPublic }) => isGlob && isPublic)) return false;
  // A derive may name its product after a type: `ConfigBuilder`, or a module `config`.
  const bare = (text: string): string => text.replaceAll('_', '').toLowerCase();
  const derived = [...own.matchAll(/\b(?:struct|enum|trait|fn) (\w{3,})/g)].some(([, item = '']) =>
    bare(name).includes(bare(item)),
  );
  const texts = derived ? undefined : project.memo(textsUnder, top);
  if (!texts || texts.some((text) => word.test(text))) return false;
  return [...outline.itemMacros].every((macro) => {
    const definition = texts.find((text) => text.includes(`macro_rules! ${macro} `));
    return (
      /^(cfg_if|compile_error)$/.test(macro) ||
      (definition !== undefined && !MAKES_NAMES.test(definition) && !definition.includes('include!'))
    );
  });
}

/** The first segment of a path that the crate in `sources` provably lacks. Only modules with files are followed. */
export function checkContents(project: Project, sources: string, use: PathUse): Problem | undefined {
  const root = manifestIn(project, sources)?.manifest.root;
  const [crate, version] = [stringAt(root, 'package', 'name'), stringAt(root, 'package', 'version')];
  if (!crate || !version) return undefined;
  let file = path.join(sources, stringAt(root, 'lib', 'path') ?? 'src/lib.rs');
  const top = path.dirname(file);
  let folder = top;
  for (const segment of use.segments.slice(1)) {
    const { text: name } = segment;
    if (!/^\w+$/.test(name) || !project.isFile(file)) return undefined;
    if (provablyLacks(project, top, file, name))
      return missingSegment(use, segment, `Version ${version} of "${crate}"`);
    const text = project.read(file) ?? '';
    if (!text.includes(`pub mod ${name};`) || /\bpath *= *"/.test(text)) return undefined;
    folder = path.join(folder, name);
    file = project.isFile(`${folder}.rs`) ? `${folder}.rs` : path.join(folder, 'mod.rs');
  }
  return undefined;
}
