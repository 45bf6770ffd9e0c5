import path from 'node:path';
import type { DeepSource } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import { whereItIs } from '../../../deps/reference';
import type { ToolRun } from '../../../deps/tools/run';
import { compileErrors, offsetOf, type CompileError } from '../../../lab/compiled/errors';
import { Positions } from '../../../formats/positions';
import { cacheDirectory, toPosix } from '../../../platform/paths';
import { filesUnder } from '../../../deps/deep/package-code';
import { askChecker, seenFrom, type NameError } from '../../../deps/tools/checker';
import { namesIn } from '../replay/failures';
import { Build, buildAt, type RequiredModule } from './build';
import { prefixesOf } from './paths';
import { localNameOf, scanSource } from './source';
import { cachedFolder } from './installed';

/** Compiles packages and their tests without linking, and prints all their errors. */
const COMPILE = [
  'go',
  'list',
  '-e',
  '-export',
  '-test',
  '-buildvcs=false',
  '-gcflags=-e',
  '-f',
  '{{with .Error}}{{.Err}}{{end}}',
];
/** The package of the missing name, or of the type that lacks it. The project's own package has no qualifier. */
const QUALIFIER = /(?:undefined: |\btype [*[\]]*)(?:"([^"]+)"|(\w+))\./;
/** Only the outermost files of a large module are searched for a name. */
const MOST_FILES = 2000;

const prepare: ToolRun['prepare'] = ({ env, confinement }) => {
  Object.assign(env, { GOPROXY: 'off', GONOPROXY: 'none' });
  const usual = env.GOCACHE ?? path.join(cacheDirectory(), '..', 'go-build');
  if (confinement) env.GOCACHE = confinement.keepCache('go', usual);
};

/** The public packages of a module that declare a name at their top level. */
function packagesWith(project: Project, build: Build, owner: RequiredModule, name: string): string[] {
  const vendored = build.vendorFolders.map((vendor) => project.absolute(`${vendor}/${owner.module}`));
  const top = cachedFolder(project, owner) ?? vendored.find((folder) => project.isFolder(folder)) ?? '';
  const declaration = new RegExp(`^(func|type|var|const) ${name}\\b`, 'm');
  const folders = (top ? filesUnder(project, top, /(?<!_test)\.go$/, MOST_FILES) : [])
    .filter((file) => declaration.test(project.skim(file) ?? ''))
    .map((file) => owner.module + toPosix(path.dirname(file).slice(top.length)));
  return [...new Set(folders)].filter((folder) => !/\/(internal|testdata|_\w*)(\/|$)/.test(folder));
}

function missingNames(project: Project, source: DeepSource, error: CompileError): NameError[] {
  const name = namesIn([error])[0]?.replace(/.*\./, '');
  // A bare name is a local variable or a declaration of the file's own package.
  if (!name || /^undefined: \w+$/.test(error.text)) return [];
  const [, quoted, local] = QUALIFIER.exec(error.text) ?? [];
  const imported = quoted ?? scanSource(source.text).imports.find((one) => localNameOf(one) === local)?.name;
  const build = buildAt(project, folderOf(source.file));
  const owner = prefixesOf(imported ?? '')
    .map((prefix) => build.dependencies.get(prefix))
    .find(Boolean);
  const homes = owner && error.text.startsWith('undefined') ? packagesWith(project, build, owner, name) : [];
  const advice = whereItIs(
    name,
    homes.filter((home) => home !== imported),
  );
  const release = owner?.version ? ` The project uses ${owner.module} ${owner.version}.` : '';
  const message = `The Go compiler says: ${error.text.replace(/\n.*/s, '')}.${advice}${release}`;
  const start = offsetOf(error, source.text, 'bytes');
  const isOwn = (quoted ?? local) === undefined || owner?.folder !== undefined;
  return [{ ...new Positions(source.text).spanOf({ start, end: start }), name, message, isOwn }];
}

export const lookDeep = askChecker({
  homeOf: (project, file) => project.above(file, 'go.mod').map(folderOf)[0],
  runFor(_, sources, folder) {
    const packages = new Set(sources.map(({ file }) => seenFrom(folder, folderOf(file))));
    return { name: 'go', argv: [...COMPILE, ...packages], folder, onlyReads: true, prepare };
  },
  errorsIn: compileErrors,
  namesIn: missingNames,
});
