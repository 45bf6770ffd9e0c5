import { problem, type Problem } from '../../../../deps/reference';
import { readToml } from '../../../../formats/toml';
import { nodeAt } from '../../../../formats/tree';

/** The backend modules of the common build tools, the usual one first. Installers fetch these, so none is on disk. */
const BACKENDS = new Map([
  ['setuptools', ['setuptools.build_meta', 'setuptools.build_meta_legacy']],
  ['hatchling', ['hatchling.build', 'hatchling.ouroboros']],
  ['flit_core', ['flit_core.buildapi', 'flit_core.build_thyself']],
  ['poetry', ['poetry.core.masonry.api', 'poetry.masonry.api']],
]);

/** A `build-backend` in a pyproject.toml that names a module which its build tool doesn't have. */
export function checkBuildBackend(text: string): Problem[] {
  const system = text.includes('build-backend') ? nodeAt(readToml(text).root, 'build-system') : undefined;
  const backend = nodeAt(system, 'build-backend');
  if (typeof backend?.value !== 'string' || nodeAt(system, 'backend-path')) return [];
  const module = backend.value.replace(/:.*/, '').trim();
  const tool = module.replace(/\..*/, '');
  const real = BACKENDS.get(tool);
  if (!real || real.includes(module)) return [];
  const message = `${tool} has no build backend "${module}", so every install fails. Its backend is "${real[0]}".`;
  return [problem(backend, 'missing-module', module, message, { suggestions: real.slice(0, 1) })];
}
