import type { SourceText } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import { crateUse } from '../crate-use';
import { manifestsOver } from '../manifest/manifest';
import { popularSpelling } from '../names';
import type { RustOutline, PathUse } from '../source/outline';
import { identifierOf } from '../../formats/cargo';
import { externsOver, libraryOf, outlinesUnder } from './package';

interface RustFileContext {
  project: Project;
  source: SourceText;
  /** The folder of its package. */
  home: string;
  outline: RustOutline;
}

/** Macros that are known to bring in modules from other files or from schemas. */
const GENERATES = /include(?!_str|_bytes)|generat|bindgen|abigen|import|schema|declare_|^sol$/;
const OTHER_BUILDS = [
  'BUILD',
  'BUILD.bazel',
  'BUCK',
  'BUILD.gn',
  'Android.bp',
  'meson.build',
  'Kbuild',
  'rust-project.json',
];

const isLocal = ({ segments }: PathUse): boolean => /^(crate|self|super)$/.test(segments[0]?.text ?? '');

function scopeDoubt(name: string, { project, source, home, outline }: RustFileContext): string | undefined {
  const seesOthers = outline.paths.some((use) => use.isGlob && isLocal(use));
  const outlines = [outline, ...(seesOthers ? outlinesUnder(project, home).outlines : [])];
  const macro = outlines.flatMap(({ itemMacros }) => [...itemMacros]).find((one) => GENERATES.test(one));
  if (macro) return `It may be a module that ${macro}! makes.`;
  const crates = new Set(
    externsOver(project, folderOf(source.file)).map(({ dependency }) => identifierOf(dependency.key)),
  );
  const glob = outlines
    .flatMap(({ paths }) =>
      paths.filter(({ isGlob }) => isGlob).map(({ segments }) => segments.map(({ text }) => text)),
    )
    .filter(
      ([first = '']) => first !== name && (crates.has(first) || source.isSnippet || popularSpelling(first)),
    )
    // An enum holds no modules, and a prelude only a few with short names.
    .find(
      (path) =>
        !/^[A-Z]|^(crate|self|super)$/.test(path.at(-1) ?? '') &&
        !(path.includes('prelude') && name.includes('_')) &&
        !/^(std|core|alloc)$/.test(path[0] ?? ''),
    );
  return glob && `It may be a module that "${glob.join('::')}::*" brings in.`;
}

/** A dependency whose files are not here, and that no code calls by its name, may have a library of another name. */
async function libraryDoubt({ project, source, home }: RustFileContext): Promise<string | undefined> {
  const { outlines } = outlinesUnder(project, home);
  for (const extern of externsOver(project, folderOf(source.file))) {
    const { dependency, folder } = extern;
    if (popularSpelling(dependency.name) || libraryOf(project, extern)) continue;
    const name = identifierOf(dependency.key);
    if (
      source.text.includes(`${name}::`) ||
      outlines.some(({ paths }) => paths.some(({ segments }) => segments[0]?.text === name))
    )
      continue;
    const use = crateUse(project, folder, dependency, 'declared-import');
    const answers = use.type === 'package' && !use.present ? await use.lookUp(project.registries.ask) : [];
    if (answers[0]?.status !== 'absent')
      return `It may be the library of "${dependency.name}", whose name can't be known until it is downloaded.`;
  }
  return undefined;
}

/** A sentence on what else a path's first word may be, when no manifest and no file of the package has it. */
export async function doubtAbout(name: string, place: RustFileContext): Promise<string | undefined> {
  const { project, source } = place;
  const [build] =
    manifestsOver(project, folderOf(source.file)).length > 0
      ? []
      : project.above(source.file, ...OTHER_BUILDS);
  return build
    ? `It may be a crate that ${build} supplies.`
    : (scopeDoubt(name, place) ?? libraryDoubt(place));
}
