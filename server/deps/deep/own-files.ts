import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { TextRange } from '../../formats/positions';
import { escapeRegExp } from '../../platform/text';
import { cached, folderOf, type Project } from '../project/project';
import { lacking, type Problem } from '../reference';

/** What generators call their output, and the folders that builds fill. */
const GENERATED_PATH =
  /(^|[/._-])(generated|gen|codegen|pb2?|grpc|compiled|bundle)([/._-]|$)|(^|\/)(dist|build|out|target|pkg|\.\w[\w-]*)(\/|$)|(^|\/)[$+]|(^|\/)_?version$/i;
/** Files in which a build step names what it writes. */
const BUILD_FILE =
  /(^|\/)([\w.-]*([Mm]akefile|[Jj]ustfile|Dockerfile|[Gg](ulp|runt)file|config|codegen|generate|build|setup)[\w.-]*|CMakeLists\.txt|package\.json|(pyproject|Cargo)\.toml|\.gitmodules|[\w-]+\.(sh|mk))$|(^|\/)(scripts?|tools)\//;

const readIgnoreRules = (text: string): Ignore => ignore({ allowRelativePaths: true }).add(text);

function isIgnored(project: Project, file: string): boolean {
  return [...project.above(file, '.gitignore'), '.git/info/exclude'].some((list) => {
    const home = list.endsWith('.gitignore') ? folderOf(list) : '';
    return project.parsed(list, readIgnoreRules)?.ignores(home ? file.slice(home.length + 1) : file);
  });
}

const buildFiles = cached((project): string[] =>
  project.files.filter((file) => BUILD_FILE.test(file) && !project.folders.isPassedOver(file)),
);

/** Whether a build file names the file, or the absent folder that would hold it, in anything but an import. */
function isNamedByBuild(project: Project, stem: string, importer: string): boolean {
  let absent = stem;
  while (folderOf(absent) && !project.isFolder(folderOf(absent))) absent = folderOf(absent);
  const name = escapeRegExp(path.posix.basename(stem));
  const tail = escapeRegExp(absent.split('/').slice(-2).join('/')).replace('/', '[/.]');
  const named = new RegExp(
    `^(?!.*\\b(import|require|from)\\b).*(?<![\\w-])(${name}\\.[a-z]{1,4}\\b|${tail}(?![\\w-]))`,
    'm',
  );
  return buildFiles(project).some(
    (file) => file !== importer && named.test(project.read(file)?.replace(/^.{2000,}/gm, '') ?? ''),
  );
}

interface OwnFileImport {
  importer: string;
  /** The whole import as typed. */
  name: string;
  /** The places that it may mean, from the root and without an extension. None of them has it. */
  stems: string[];
  /** The endings that would do, such as `.py` and `/__init__.py`. */
  endings: string[];
  /** What could stand in the place of the missing part. */
  known: string[];
}

/** The finding for an import of a project file that is not there, unless git ignores it or a build may write it. */
export function missingOwnFile(
  project: Project,
  typed: TextRange,
  found: OwnFileImport,
): Problem | undefined {
  const { importer, stems, endings, name, known } = found;
  const home = folderOf(importer);
  const mayAppear = (stem: string): boolean =>
    stem.startsWith('..') ||
    path.isAbsolute(stem) ||
    project.folders.isPassedOver(`${stem}/`) ||
    GENERATED_PATH.test(stem.startsWith(`${home}/`) ? stem.slice(home.length) : stem) ||
    endings.some((ending) => isIgnored(project, stem + ending)) ||
    isNamedByBuild(project, stem, importer);
  if (stems.length === 0 || stems.some(mayAppear)) return undefined;
  const message = `"${name}" is no file of this project: there is nothing at ${stems[0]}.`;
  return { ...lacking('missing-module', typed, message, known, { name }), ownFile: true };
}
