import type { Word } from '../../../shell/words';
import { chosenByCommand, rangeIn, versionIn, type ProgramCall } from '../../../deps/commands/invocation';
import type { Project } from '../../../deps/project/project';
import { resolved, type Reference } from '../../../deps/reference';
import { wordSet } from '../../../deps/table';
import { splitArguments } from '../../../shell/flags';
import { buildAt, ownModules } from './build';
import { hasHost, isImportPath, modulesAround, prefixesOf } from './paths';
import { moduleUse } from './proxy';
import { matchesPrefix, proxyList } from './settings';

const VALUED =
  wordSet(`-C -p -o -tags -ldflags -gcflags -asmflags -gccgoflags -mod -modfile -overlay -pgo -pkgdir
  -toolexec -exec -buildmode -compiler -installsuffix -covermode -coverpkg -require -reuse`);

/** The words that name packages or modules. */
function wantedBy({ args }: ProgramCall): Word[] {
  const plain = args.map((word) => ({ ...word, value: word.value.replace(/^--(?=\w+$)/, '-') }));
  const { operands, options } = splitArguments(plain, VALUED);
  const [verb, ...rest] = operands;
  // `github.com/nats-io/nats.go` is a module, but most such words are files.
  const packages = rest.filter(({ value }) => !value.endsWith('.go'));
  if (verb?.value === 'get') return rest;
  if (verb?.value === 'install') return packages;
  if (verb?.value === 'run') return packages.filter((word) => word === rest[0]);
  if (verb?.value !== 'mod') return [];
  return rest[0]?.value === 'download' ? rest.slice(1) : (options.get('-require') ?? []);
}

/** A variable that the command sets, or that an earlier `go env -w` did. */
function ownSetting({ variables, earlier }: ProgramCall, name: string): string | undefined {
  const written = earlier
    .filter(({ program, args }) => program === 'go' && args[0]?.value === 'env')
    .flatMap(({ args }) => args)
    .findLast(({ value }) => value.startsWith(`${name}=`));
  return variables[name] ?? written?.value.slice(name.length + 1);
}

function checkWord(word: Word, invocation: ProgramCall, project: Project): Reference | undefined {
  const [typed = '', version] = word.value.split('@');
  const name = typed.replace(/\/(\.\.\.)?$/, '');
  if (!isImportPath(name) || !hasHost(name) || !name.includes('/') || version === 'none') return undefined;

  const range = rangeIn(word, name);
  const build = buildAt(project, invocation.folder);
  const isOwn = (module: string): boolean =>
    ownModules(project).has(module) ||
    (!version && build.replacementOf(module, build.dependencies.get(module)?.version) !== undefined);
  if (prefixesOf(name).some(isOwn)) return resolved(range, name, 'The project provides or replaces it.');
  const privacy = ['GOPRIVATE', 'GONOPROXY'].map((variable) => ownSetting(invocation, variable)).join(',');
  if (privacy.includes('$') || matchesPrefix(privacy, name))
    return resolved(range, name, 'The script makes it private, so no proxy is asked.');

  const wanted = { ...range, name, role: 'install' as const, candidates: modulesAround(name) };
  const use = moduleUse(
    { project, build, isSnippet: false },
    { ...wanted, version: version ? versionIn(word, version) : undefined },
  );
  const proxies = ownSetting(invocation, 'GOPROXY');
  if (proxies === undefined || use.type !== 'package') return use;
  const firstOf = (list: string): string => list.replace(/\/?([,|].*)?$/, '');
  return chosenByCommand(use, 'a proxy', async () => firstOf(await proxyList(project)) === firstOf(proxies));
}

export function checkCommand(invocation: ProgramCall, project: Project): Reference[] {
  return wantedBy(invocation).flatMap((word) => checkWord(word, invocation, project) ?? []);
}
