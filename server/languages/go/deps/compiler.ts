import path from 'node:path';
import type { DeepSource } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import type { Problem } from '../../../deps/reference';
import { byFolder, findingAt, type NameError } from '../../../deps/tools/errors';
import { runTool, type ToolRun } from '../../../deps/tools/run';
import { compileErrors, offsetOf, type CompileError } from '../../../lab/compiled/errors';
import { Positions } from '../../../formats/positions';
import { cacheDirectory } from '../../../platform/paths';
import { namesIn } from '../replay/failures';
import { buildAt } from './build';
import { prefixesOf } from './paths';
import { localNameOf, scanSource } from './source';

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

const prepare: ToolRun['prepare'] = ({ env, confinement }) => {
  Object.assign(env, { GOPROXY: 'off', GONOPROXY: 'none' });
  const usual = env.GOCACHE ?? path.join(cacheDirectory(), '..', 'go-build');
  if (confinement) env.GOCACHE = confinement.keepCache('go', usual);
};

function nameErrorOf(project: Project, source: DeepSource, error: CompileError): NameError | undefined {
  const [name] = namesIn([error]);
  // A bare name is a local variable or a declaration of the file's own package.
  if (!name || /^undefined: \w+$/.test(error.text)) return undefined;
  const [, quoted, local] = QUALIFIER.exec(error.text) ?? [];
  const imported = quoted ?? scanSource(source.text).imports.find((one) => localNameOf(one) === local)?.name;
  const { dependencies } = buildAt(project, folderOf(source.file));
  const owner = prefixesOf(imported ?? '')
    .map((prefix) => dependencies.get(prefix))
    .find(Boolean);
  const release = owner?.version ? ` The project uses ${owner.module} ${owner.version}.` : '';
  const start = offsetOf(error, source.text, 'bytes');
  return {
    ...new Positions(source.text).spanOf({ start, end: start }),
    name: name.replace(/.*\./, ''),
    message: `The Go compiler says: ${error.text.replace(/\n.*/s, '')}.${release}`,
    isOwn: (quoted ?? local) === undefined || owner?.folder !== undefined,
  };
}

export async function* lookDeep(
  all: DeepSource[],
  project: Project,
  signal?: AbortSignal,
): AsyncIterable<[DeepSource, Problem]> {
  for (const [manifest, sources] of byFolder(all, (file) => project.above(file, 'go.mod')[0])) {
    const folder = folderOf(manifest);
    const packages = new Set(
      sources.map(({ file }) => `./${path.posix.relative(`/${folder}`, `/${folderOf(file)}`)}`),
    );
    const tool = { name: 'go', argv: [...COMPILE, ...packages], folder, sources, onlyReads: true, prepare };
    const { text, sourceAt } = await runTool(project, tool, signal);
    for (const error of compileErrors(text)) {
      const source = sourceAt(error.file);
      const found = source && nameErrorOf(project, source, error);
      if (found) yield* findingAt(source, found);
    }
  }
}
