import { readCondaEnvironment } from './conda';
import type { PythonManifest } from './model';
import { readPipfile, readPixi, readPyproject } from './pyproject';
import { readRequirementsFile } from './requirements-file';
import { readSetupCfg, readSetupPy } from './setuptools';

export type ManifestReader = (text: string) => PythonManifest;

const READERS: [RegExp, ManifestReader][] = [
  [/(^|\/)pyproject\.toml$/, readPyproject],
  [/(^|\/)pixi\.toml$/, readPixi],
  [/(^|\/)Pipfile$/, readPipfile],
  [/(^|\/)setup\.cfg$/, readSetupCfg],
  [/(^|\/)setup\.py$/, readSetupPy],
  [/(^|\/)environment[\w.-]*\.ya?ml$/, readCondaEnvironment],
  [/(^|[/_.-])(requirements?|reqs|constraints)([/_.-][\w.-]+)?\.(txt|in|pip)$/i, readRequirementsFile],
];
/** Lists for other package managers, and notes that lie beside the real lists. */
const NOT_FOR_PIP =
  /(^|[/_.-])(apt|apk|deb|rpm|yum|brew|system|os|conda|mamba|npm|node|r|galaxy|bindep|readme|license)[_.-][^/]*$|\.txt\.in$/i;

export function readerByName(file: string): ManifestReader | undefined {
  const reader = READERS.find(([pattern]) => pattern.test(file))?.[1];
  return reader === readRequirementsFile && NOT_FOR_PIP.test(file) ? undefined : reader;
}
