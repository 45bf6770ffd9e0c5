// Tells whether a command starts a program that the project itself provides.
import path from 'node:path';
import { parseJson, readText } from '../platform/files';
import { escapeRegExp } from '../platform/text';
import type { ClassifiedStep } from './classify';
import { programName } from './wrappers';

const PYTHON_MANIFESTS = ['pyproject.toml', 'setup.cfg', 'setup.py'];

function declaresProgram(folder: string, program: string): boolean {
  const { name, bin } = (parseJson(readText(path.join(folder, 'package.json'))) ?? {}) as Record<
    string,
    unknown
  >;
  const names = typeof bin === 'string' ? [programName(String(name))] : Object.keys(bin ?? {});
  // All three files write an entry point as `name = module:function`.
  const entryPoint = new RegExp(String.raw`(^|[\s'"])${escapeRegExp(program)}['"]? *= *['"]?[\w.]+:\w`, 'm');
  return (
    names.includes(program) ||
    PYTHON_MANIFESTS.some((file) => entryPoint.test(readText(path.join(folder, file)) ?? ''))
  );
}

/** The program is declared in a manifest, or is a script file that a package script starts. */
export function startsOwnProgram(
  { role, argv, directory, innerSteps }: ClassifiedStep,
  root: string,
): boolean {
  if (role !== 'other') return false;
  if (innerSteps) return innerSteps.some((step) => step.role === 'script');
  return [...new Set([directory ?? root, root])].some((folder) =>
    declaresProgram(folder, programName(argv[0])),
  );
}
