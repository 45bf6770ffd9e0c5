import path from 'node:path';
import type { ProgramCall } from '../../../deps/commands/invocation';
import type { Project } from '../../../deps/project/project';
import type { PackageUse } from '../../../deps/reference';
import { binariesOf } from '../formats/package-json';
import { readCommand } from './command-line';
import { installedPackage, moduleFolders } from './installed/packages';
import { locksOver } from './manifest/lockfiles';
import { declaredOver, directDependencies, ownPackages } from './manifest/manifests';
import { readSpec } from './names';
import { askRegistry } from './registry/ask';

/** Programs of popular packages whose own name is another, from each package's `bin` field. */
const WELL_KNOWN = new Set(
  'tsc tsserver ng nest babel biome changeset commitlint cap nuxi sls cdk swc vsce svelte-kit remix react-router docusaurus graphql-codegen run-s run-p ncu ncc lhci vue-cli-service eas firebase netlify tauri wdio stryker api-extractor depcruise attw rush pm2-runtime sentry-cli electron-forge ts-node-esm playwright'.split(
    ' ',
  ),
);

/** A sentence on where a program of this name comes from, if that is known without a registry. */
export function localBinary(project: Project, folder: string, name: string): string | undefined {
  const isInstalled = moduleFolders(project, folder).some((modules) =>
    project.list(path.join(modules, '.bin')).includes(name),
  );
  if (isInstalled) return 'A program of an installed package.';
  if (ownPackages(project).binaries.has(name)) return 'A program of this repository.';
  const provider = directDependencies(project, folder).find((one) =>
    binariesOf(one.name ?? '', one.fields.bin).includes(name),
  );
  if (provider) return `A program of ${provider.name}.`;
  if (locksOver(project, folder).some(({ binaries }) => binaries.has(name)))
    return 'A program of a locked package.';
  return WELL_KNOWN.has(name) ? 'A program of a well-known package.' : undefined;
}

/**
 * A name that is run may be a program of a package that is declared, or that an earlier command installs. Their
 * registry entries tell, and are fetched only when no package has the name itself.
 */
export function binaryUse(use: PackageUse, { folder, earlier }: ProgramCall, project: Project): PackageUse {
  const { members } = ownPackages(project);
  const absent = declaredOver(project, folder)
    .filter(
      ([key]) => !key.startsWith('@types/') && !members.has(key) && !installedPackage(project, folder, key),
    )
    .map(([key, spec]) => ({ name: key, ...readSpec(key, spec) }));
  const installedEarlier = earlier.flatMap(readCommand).filter(({ mayBeBinary }) => !mayBeBinary);
  const providers = new Set(
    [...absent.filter(({ from }) => from !== 'elsewhere'), ...installedEarlier].map(({ name }) => name),
  );
  const unreadable = absent.find(({ from }) => from === 'elsewhere');
  return {
    ...use,
    doubt: unreadable && `It may be a program of ${unreadable.name}, which is not installed.`,
    lookUp: async (ask) => {
      const own = await use.lookUp(ask);
      if (own[0]?.status !== 'absent') return own;
      const answers = await Promise.all(
        [...providers].map((name) => askRegistry(project, folder, name, ask)),
      );
      const provider = answers.find(
        (answer) => answer.status === 'found' && answer.facts.binaries.includes(use.name),
      );
      const settling = provider ?? answers.find((answer) => answer.status === 'unknown');
      return settling ? [settling] : own;
    },
  };
}
