import { folderOf, type Project } from '../../../../deps/project/project';
import { entryFiles, filesOf, isDeclaration } from '../installed/entries';
import { installedPackage } from '../installed/packages';
import { manifestsOver } from '../manifest/manifests';

/** The search goes outwards from each dependency's entry, near which augmentations stand. */
const MOST_FILES = 3000;
/** `declare module 'x' {`, up to the brace that closes it at the same indentation. */
const AUGMENTATION = /^([ \t]*)declare\s+module\s+['"][^'"]+['"]\s*\{(?:.*\}\s*$|[^]*?^\1\})/gm;
const DECLARATION = /\b(?:interface|type|class|enum|namespace|function|const|let|var)\s+(?!enum\b)([\w$]+)/g;
const LINK = /\b(?:from|import)\s*\(?['"]([^'"]+)|<reference\s+(?:path=['"]([^'"]+)|types=['"]([^'"]+))/g;

function namesAddedBy(text: string): string[] {
  const blocks = text.includes('declare module') ? (text.match(AUGMENTATION) ?? []) : [];
  return blocks.flatMap((block) => Array.from(block.matchAll(DECLARATION), ({ 1: name = '' }) => name));
}

function addedByProject(project: Project): Set<string> {
  const sources = project.files.filter(
    (file) => /\.([cm]?ts|tsx|vue)$/.test(file) && !project.folders.isPassedOver(file),
  );
  return new Set(sources.flatMap((file) => namesAddedBy(project.skim(file) ?? '')));
}

function addedByDependencies(project: Project, folder: string): Set<string> {
  const entries = project
    .memo(manifestsOver, folder)
    .flatMap(({ dependencies }) => [...dependencies.keys()])
    .flatMap((key) => installedPackage(project, folder, key) ?? [])
    .flatMap((installed) => entryFiles(project, installed, ''));
  const files = new Set(entries.filter(isDeclaration));
  const names = new Set<string>();
  for (const file of files) {
    const text = project.skim(file) ?? '';
    for (const name of namesAddedBy(text)) names.add(name);
    for (const { 1: module, 2: path, 3: types } of files.size < MOST_FILES ? text.matchAll(LINK) : [])
      for (const linked of filesOf(project, file, module ?? types ?? `./${path}`).filter(isDeclaration))
        files.add(linked);
  }
  return names;
}

/**
 * Whether a `declare module` block of the project or of a dependency declares this name. Any module's block will do,
 * since one module re-exports another. This reads many files, so ask only about a name that is otherwise missing.
 */
export function isAddedByAugmentation(
  project: Project,
  source: { file: string; text: string },
  name: string,
): boolean {
  const home = folderOf(project.memo(manifestsOver, folderOf(source.file))[0]?.file ?? '');
  return (
    namesAddedBy(source.text).includes(name) ||
    project.memo(addedByProject).has(name) ||
    project.memo(addedByDependencies, home).has(name)
  );
}
