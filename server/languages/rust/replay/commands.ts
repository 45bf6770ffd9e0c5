import { existsSync } from 'node:fs';
import path from 'node:path';
import type { TestDefinition } from '../../../change/language';
import { itemsAt, nodeAt, stringAt, type DataNode } from '../../../formats/tree';
import { readText } from '../../../platform/files';
import { quote } from '../../../shell/words';
import { readManifest } from '../formats/cargo';
import { doctestTitle } from '../runners/cargo-test';
import { findTests } from './definitions';
import { packageOf } from './modules';

export function projectCommand(folder: string): string | undefined {
  const text = readText(path.join(folder, 'Cargo.toml'));
  const manifest = text === undefined ? undefined : readManifest(text).root;
  return manifest && (nodeAt(manifest, 'workspace') ? 'cargo test --workspace' : 'cargo test');
}

/** The flags that build just the target which holds a file, and the file's module path in it. */
function targetOf(inside: string, has: (file: string) => boolean): { flags: string[]; modules: string[] } {
  const parts = inside.replace(/(\/(mod|main|lib))?\.rs$/, '').split('/');
  const kind =
    { tests: '--test', examples: '--example', benches: '--bench' }[parts[0] ?? ''] ??
    (parts[1] === 'bin' && '--bin');
  if (!kind)
    return {
      flags: has('src/main.rs') ? (has('src/lib.rs') ? ['--lib', '--bins'] : ['--bins']) : ['--lib'],
      modules: parts.slice(1),
    };
  const depth = kind === '--bin' ? 3 : 2;
  const target = parts.slice(0, depth).join('/');
  const isTarget = has(`${target}.rs`) || has(`${target}/main.rs`);
  return isTarget
    ? { flags: [kind, parts[depth - 1] ?? ''], modules: parts.slice(depth) }
    : { flags: ['--tests'], modules: parts.slice(1) };
}

/** The features that a file's tests can't be built without. */
function featuresOf(text: string, manifest: DataNode | undefined, target: string | undefined): string[] {
  const conditions = text.match(/^\s*#!?\[cfg\((?!.*\b(not|any)\().*/gm) ?? [];
  const named = conditions.flatMap((line) =>
    [...line.matchAll(/feature\s*=\s*"([^"]+)"/g)].map(([, name = '']) => name),
  );
  const declared = itemsAt(manifest, 'test').find((test) => stringAt(test, 'name') === target);
  const required = itemsAt(declared, 'required-features').flatMap((feature) => stringAt(feature) ?? []);
  return [...new Set([...named.filter((name) => !/nightly|unstable/.test(name)), ...required])];
}

function lineFor(root: string, file: string, text: string, test?: TestDefinition): string | undefined {
  const folder = packageOf(file, (each) => existsSync(path.join(root, each)));
  if (folder === undefined) return undefined;
  const has = (inside: string): boolean => existsSync(path.join(root, folder, inside));
  const { flags, modules } = targetOf(path.posix.relative(`/${folder}`, `/${file}`), has);
  const manifest = readManifest(readText(path.join(root, folder, 'Cargo.toml')) ?? '').root;
  // In a source file, only what stands before the first item speaks of the whole file.
  const gate =
    flags[0] === '--test' ? text : (text.match(/^\s*(#!\[.*|#\[cfg\(all\(test.*)/gm)?.join('\n') ?? '');
  const features = featuresOf(gate, manifest, flags[1]);

  const title = test?.titles.at(-1) ?? '';
  const isDoctest = title.endsWith(doctestTitle(''));
  const filter = isDoctest
    ? title.slice(0, -doctestTitle('').length).trim() || path.posix.basename(file)
    : [...modules, ...(test?.titles ?? [''])].join('::');
  // A test with cases is a module of tests, which an exact name would not match.
  const isExact = test && !isDoctest && !/#\[\s*(\w+::)*(rstest|test_case|test_matrix|path)\b/.test(text);
  const words = [
    ...['cargo', 'test', ...(isDoctest ? ['--doc'] : flags)],
    ...(features.length > 0 ? ['--features', features.join(',')] : []),
    ...(filter ? [filter] : []),
    ...(isExact ? ['--', '--exact'] : []),
  ];
  const line = words.map(quote).join(' ');
  return folder ? `(cd ${quote(folder)} && ${line})` : line;
}

export async function commandFor(
  root: string,
  files: string[],
  test?: TestDefinition,
): Promise<string | undefined> {
  const lines = new Set<string | undefined>();
  for (const file of files.filter((each) => each.endsWith('.rs'))) {
    const text = readText(path.join(root, file)) ?? '';
    const tests = test ? [test] : await findTests(file, text);
    const doctests = tests.filter(({ titles }) => titles.at(-1)?.endsWith(doctestTitle('')));
    if (tests.length > doctests.length) lines.add(lineFor(root, file, text, test));
    if (doctests[0])
      lines.add(lineFor(root, file, text, test ?? { ...doctests[0], titles: [doctestTitle('')] }));
  }
  return [...lines].filter(Boolean).join(' && ') || undefined;
}
