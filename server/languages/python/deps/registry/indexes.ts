import { cached, type Project } from '../../../../deps/project/project';
import { environmentOf } from '../installed/environment';
import { installedTogether, manifestsOver, type PythonManifestFile } from '../manifest/manifests';
import type { Installer } from '../../formats/model';
import { indexesInVariables, pipIndexes, strayPipIndexes, uvFileIndexes, type ChosenIndex } from './settings';

/** Where and by which tool a requirement would be installed. */
export interface Installation {
  folder: string;
  installer: Installer;
  /** What the manifest or the command itself chooses, the strongest first. */
  chosen: ChosenIndex[];
}

const indexesIn = (files: PythonManifestFile[]): ChosenIndex[] =>
  files.flatMap(({ file, manifest }) => manifest.indexes.map((index) => ({ ...index, file })));

const isPyproject = ({ file }: PythonManifestFile): boolean => file.endsWith('pyproject.toml');

/** For what has no manifest of its own: an import, or a command. */
export const installationIn = cached((project, folder: string): Installation => {
  const over = manifestsOver(project, folder);
  const installer = over.map(({ manifest }) => manifest.installer).find((tool) => tool !== 'pip') ?? 'pip';
  // Several files may each have a default index, and a name may be meant for any of them.
  const chosen = indexesIn(over).filter(({ address }) => address !== '');
  const [first] = chosen.filter(({ role }) => role === 'default');
  return {
    folder,
    installer,
    chosen: chosen.map((index) =>
      index.role === 'default' && index !== first ? { ...index, role: 'extra' } : index,
    ),
  };
});

export function installationOf(project: Project, own: PythonManifestFile): Installation {
  const around = installationIn(project, own.home);
  const over = manifestsOver(project, own.home);
  // A package's own metadata can't name an index, so it is installed with the options of the files beside it.
  const isMetadata = /(pyproject\.toml|setup\.(py|cfg))$/.test(own.file);
  const beside = over
    .filter(({ file }) => file !== own.file)
    .filter((other) => isMetadata || isPyproject(other));
  const borrowed = indexesIn(beside).filter(({ address }) => address !== '');
  const installer =
    own.manifest.installer === 'pip' && isMetadata ? around.installer : own.manifest.installer;
  return {
    folder: own.home,
    installer,
    chosen: [...indexesIn(installedTogether(project, own)), ...borrowed],
  };
}

/**
 * Every index that is configured, the strongest first. Which tool a person runs can't be known for sure, so
 * the other tools' settings count too, after the likely one's.
 */
export function configuredIndexes(
  project: Project,
  { folder, installer, chosen }: Installation,
): ChosenIndex[] {
  const pip = pipIndexes(project, environmentOf(project, folder)?.folder ?? '');
  const [uvVariables, uvFiles] = [indexesInVariables(project.env, 'UV'), uvFileIndexes(project, folder)];
  const ordered =
    installer === 'uv' ? [uvVariables, chosen, uvFiles, pip] : [chosen, pip, uvVariables, uvFiles];
  return [...ordered.flat(), ...strayPipIndexes(project, folder)];
}
