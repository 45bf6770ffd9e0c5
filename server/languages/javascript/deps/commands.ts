import type { Word } from '../../../shell/words';
import { rangeIn, type ProgramCall } from '../../../deps/commands/invocation';
import type { Project } from '../../../deps/project/project';
import { resolved, type PackageUse, type Reference } from '../../../deps/reference';
import { notAsked } from '../../../deps/registry/question';
import { binaryUse, localBinary } from './binaries';
import { readCommand, type WantedPackage } from './command-line';
import { declarationOf, ownPackages } from './manifest/manifests';
import { isRange, readSpec } from './names';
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

/** A script or a document can name any host, so only the configured registry is ever asked. */
function atOwnRegistry(use: PackageUse, address: string, project: Project, folder: string): PackageUse {
  return {
    ...use,
    lookUp: async (ask) => {
      const configured = await registryFor(project, folder, use.name);
      const isSame =
        'address' in configured && credentialsKey(configured.address) === credentialsKey(address);
      return isSame ? use.lookUp(ask) : [notAsked('the command chooses a registry of its own')];
    },
  };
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
  const isUnpublished = declared
    ? readSpec(name, declared.spec).from === 'elsewhere'
    : project.memo(ownPackages).unpublished.has(name);
  const note =
    (mayBeBinary ? localBinary(project, folder, name) : undefined) ??
    (await localOrigin(project, folder, name)) ??
    (isUnpublished ? 'The project takes it from outside the registry.' : undefined);
  if (note) return resolved(range, name, note);

  // Tags come and go, and documents write `name@version`, so only ranges are held against the registry.
  const start = rangeIn(word, `@${version}`).start + 1;
  const wantedVersion = isRange(version) ? { start, end: start + version.length, text: version } : undefined;
  const plain = packageUse(project, folder, { ...range, name, role: 'install', wanted: wantedVersion });
  const use = mayBeBinary && !declared ? binaryUse(plain, invocation, project) : plain;
  const address = ownRegistry(invocation, name);
  return address ? atOwnRegistry(use, address, project, folder) : use;
}

export function checkCommand(invocation: ProgramCall, project: Project): Promise<Reference[]> {
  return Promise.all(readCommand(invocation).map((wanted) => checkWanted(wanted, invocation, project)));
}
