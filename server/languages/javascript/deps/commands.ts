import type { Word } from '../../../shell/words';
import { chosenByCommand, rangeIn, versionIn, type ProgramCall } from '../../../deps/commands/invocation';
import type { Project } from '../../../deps/project/project';
import { resolved, type Reference } from '../../../deps/reference';
import { binaryUse, localBinary } from './binaries';
import { readCommand, type WantedPackage } from './command-line';
import { declarationOf, ownPackages } from './manifest/manifests';
import { isRange } from './names';
import { localOrigin, packageUse } from './package-use';
import { registryFor } from './registry/settings';
import { credentialsKey } from './registry/npmrc';

/** The address that the command, or one before it, chooses for this package. */
function ownRegistry(invocation: ProgramCall, name: string): string | undefined {
  const scope = /^@[^/]+/.exec(name)?.[0];
  const variable = Object.entries(invocation.variables).find(([key]) =>
    /^(npm_config|yarn(_npm)?|bun_config)_registry/i.test(key),
  );
  const configuring = invocation.earlier.filter(
    ({ program, args }) =>
      /^(echo|printf)$/.test(program) || args.some(({ value }) => /^(set|login|adduser)$/.test(value)),
  );
  const words = [...configuring, invocation]
    .flatMap(({ args }) => args.map((word: Word) => word.value))
    .join(' ');
  const settings = [
    ...words.matchAll(/(?:^|\s)(?:--)?(?:(@[\w.-]+):)?(?:registry|npmRegistryServer)[= ]+(\S+)/g),
  ];
  const chosen =
    settings.findLast((match) => scope && match[1] === scope) ??
    settings.findLast((match) => !match[1] && /^(https?:|[$%])/.test(match[2] ?? ''));
  return chosen?.[2] ?? variable?.[1];
}

async function checkWanted(
  wanted: WantedPackage,
  invocation: ProgramCall,
  project: Project,
): Promise<Reference> {
  const { word, typed, name, version, mayBeBinary } = wanted;
  const { folder } = invocation;
  const range = rangeIn(word, typed);
  const declared = declarationOf(project, folder, name);
  const isUnpublished = declared ? declared.from === 'elsewhere' : ownPackages(project).unpublished.has(name);
  const note =
    (mayBeBinary ? localBinary(project, folder, name) : undefined) ??
    (await localOrigin(project, folder, name)) ??
    (isUnpublished ? 'The project takes it from outside the registry.' : undefined);
  if (note) return resolved(range, name, note);

  // Tags come and go, and documents write `name@version`, so only ranges are held against the registry.
  const wantedVersion = isRange(version) ? versionIn(word, version) : undefined;
  const plain = packageUse(project, folder, { ...range, name, role: 'install', wanted: wantedVersion });
  const use = mayBeBinary && !declared ? binaryUse(plain, invocation, project) : plain;
  const address = ownRegistry(invocation, name);
  if (!address) return use;
  return chosenByCommand(use, 'a registry', async () => {
    const configured = await registryFor(project, folder, name);
    return !('status' in configured) && credentialsKey(configured.registry) === credentialsKey(address);
  });
}

export function checkCommand(invocation: ProgramCall, project: Project): Promise<Reference[]> {
  return Promise.all(readCommand(invocation).map((wanted) => checkWanted(wanted, invocation, project)));
}
