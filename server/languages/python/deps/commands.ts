import path from 'node:path';
import type { Word } from '../../../shell/words';
import { rangeIn, type ProgramCall } from '../../../deps/commands/invocation';
import type { Project } from '../../../deps/project/project';
import type { Named } from '../../../deps/reference';
import { readCommand, type InstallRequest } from './command-line';
import { environmentOf, programIn } from './installed/environment';
import { manifestsOver } from './manifest/manifests';
import type { Index, Requirement } from '../formats/model';
import { readRequirement } from '../formats/requirement';
import { indexOfOption, readRequirementsFile } from '../formats/requirements-file';
import { installationIn, type Installation } from './registry/indexes';
import { indexesInVariables } from './registry/settings';
import { requirementUse } from './requirement-use';

/** Poetry's `name@^1.2` and uv's `name@1.2` or `name@latest`. */
const AT_VERSION = /^([\w.-]+(?:\[.*\])?)@(latest|[\d^~<>=*].*)$/;
const FILE_NAME = /\.(txt|in|toml|lock|py|cfg|ya?ml)$/;

function requirementsIn(word: Word, isList: boolean): Requirement[] {
  const parts = isList ? word.value.split(/,(?=\s*[A-Za-z])(?![^[]*\])/) : [word.value];
  return parts.flatMap((part) => {
    const [, named = part, typed] = AT_VERSION.exec(part) ?? [];
    const found = readRequirement(named, 0) ?? readRequirement(named.replace(/[<>=~!].*[$%].*/, ''), 0);
    if (!found || FILE_NAME.test(found.name) || !/[a-z]/i.test(found.name)) return [];
    const text = typed === 'latest' ? undefined : (typed ?? found.version?.text);
    return [
      {
        ...found,
        ...rangeIn(word, found.name),
        version: text ? { ...rangeIn(word, text), text } : undefined,
      },
    ];
  });
}

/** The indexes that the command chooses, or that one before it configured. */
function ownIndexes({ variables, earlier }: ProgramCall, { options }: InstallRequest): Index[] {
  const byOption = [...options].flatMap(([option, values]) =>
    option === '--pip-args'
      ? values.flatMap(({ value }) => readRequirementsFile(value).indexes)
      : (values.length > 0 ? values : [undefined]).flatMap((word) =>
          /^-i./.test(option)
            ? (indexOfOption('-i', option.slice(2)) ?? [])
            : (indexOfOption(option, word?.value) ?? []),
        ),
  );
  const before = earlier.map(({ args }) => args.map(({ value }) => value).join(' ')).join('\n');
  const configured = [
    ...before.matchAll(/(?:(?:global|install)\.|(?<!-)\b)((?:extra-)?index-url)[ =]+(\S+)/g),
  ].flatMap(([, key, address]) => indexOfOption(`--${key}`, address) ?? []);
  const isLoggedIn = /codeartifact login|^source add /m.test(before) || 'PIP_CONFIG_FILE' in variables;
  return [
    ...byOption,
    ...indexesInVariables(variables, 'UV'),
    ...indexesInVariables(variables, 'PIP'),
    ...configured,
    ...(isLoggedIn ? [{ address: '', role: 'extra' } as const] : []),
  ];
}

/** Whether the project has a program of this name, which a reader would take the word for. */
function isProjectProgram(project: Project, folder: string, name: string): boolean {
  if (programIn(project, environmentOf(project, folder), name)) return true;
  return manifestsOver(project, folder).some(({ file }) =>
    project
      .read(file)
      ?.match(/^[\w.-]+(?= *= *["'][\w.]+:)/gm)
      ?.includes(name),
  );
}

export function checkCommand(invocation: ProgramCall, project: Project): Named[] {
  const request = readCommand(invocation.program, invocation.args);
  if (!request) return [];
  const { installer, wanted, program, options } = request;
  const { folder } = invocation;
  const around = installationIn(project, folder);
  // A script or a document can name any host, so only configured indexes are ever asked.
  const own = ownIndexes(invocation, request).map((index) => ({
    ...index,
    closed: 'the command chooses an index of its own',
  }));
  const installation: Installation = { folder, installer, chosen: [...own, ...around.chosen] };
  const index = installer === 'poetry' ? options.get('--source')?.[0]?.value : undefined;
  const lists = new Set([...(options.get('--with') ?? []), ...(options.get('-w') ?? [])]);
  const isTool =
    program &&
    !/^(python|pypy)[\d.]*(@|$)/.test(program.value) &&
    !isProjectProgram(project, folder, program.value);
  return [...wanted, ...(isTool ? [program] : [])]
    .flatMap((word) => requirementsIn(word, lists.has(word)))
    .filter(
      ({ name }) =>
        !['pyproject.toml', 'setup.py'].some((file) => project.isFile(path.posix.join(folder, name, file))),
    )
    .map((requirement) => requirementUse(project, installation, { ...requirement, index }, 'install'));
}
