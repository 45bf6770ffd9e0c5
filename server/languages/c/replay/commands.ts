import { existsSync } from 'node:fs';
import path from 'node:path';
import type { TestDefinition } from '../../../change/language';
import { readText } from '../../../platform/files';
import { foldersAbove } from '../../../platform/paths';
import { escapeRegExp } from '../../../platform/text';
import { quote } from '../../../shell/words';
import { isTestSource } from '../runners/ctest';
import { buildFoldersIn } from '../runners/ctest-build';
import { findTests } from './definitions';

function testedFolder(root: string): string | undefined {
  if (!existsSync(path.join(root, 'CMakeLists.txt'))) return undefined;
  return buildFoldersIn(root).find((folder) => existsSync(path.join(root, folder, 'CTestTestfile.cmake')));
}

export function projectCommand(folder: string): string | undefined {
  const build = testedFolder(folder);
  if (build) return `cmake --build ${quote(build)} && ctest --test-dir ${quote(build)}`;
  if (/\b(enable_testing|include\(\s*CTest)\b/i.test(readText(path.join(folder, 'CMakeLists.txt')) ?? ''))
    return 'cmake -B build && cmake --build build && ctest --test-dir build';
  const target = /^(test|check)\s*:(?!=)/m.exec(readText(path.join(folder, 'Makefile')) ?? '')?.[1];
  return target && `make ${target}`;
}

export async function commandFor(
  root: string,
  files: string[],
  test?: TestDefinition,
): Promise<string | undefined> {
  const own = files.filter((file) => isTestSource(file) || (test && file.endsWith('CMakeLists.txt')));
  const whole = own.length > 0 ? projectCommand(root) : undefined;
  if (!whole?.includes('ctest')) return whole;
  if (test?.titles.length === 1)
    return `${whole} -R ${quote(`^${test.titles.join().split('*').map(escapeRegExp).join('.*')}$`)}`;
  const found = await Promise.all(
    own.map(async (file) => (test ? [test] : findTests(file, readText(path.join(root, file)) ?? ''))),
  );
  if (found.some((tests) => tests.length === 0)) return whole;

  const cases = found.flat().map(({ titles }) => titles);
  const lists = own
    .flatMap(foldersAbove)
    .map((folder) => readText(path.join(root, folder, 'CMakeLists.txt')));
  // CTest knows the cases by name only where the project has it discover them.
  if (/gtest_(discover|add)_tests/.test(lists.join()))
    return `${whole} -R ${quote(cases.map(([suite, name]) => `${suite}(/[0-9]+)?\\.${name}([/<]|$)`).join('|'))}`;
  const filter = cases.flatMap(([suite, name]) => [
    `${suite}.${name}`,
    `*/${suite}.${name}/*`,
    `${suite}/*.${name}`,
  ]);
  return whole.replace('&& ctest ', `&& GTEST_FILTER=${quote(filter.join(':'))} ctest `);
}
