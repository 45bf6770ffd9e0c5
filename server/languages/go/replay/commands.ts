import { existsSync } from 'node:fs';
import path from 'node:path';
import type { TestDefinition } from '../../../change/language';
import { readText } from '../../../platform/files';
import { foldersAbove } from '../../../platform/paths';
import { escapeRegExp } from '../../../platform/text';
import { quote } from '../../../shell/words';
import { parseModFile } from '../formats/go-mod';
import { findTests } from './definitions';

const PLATFORM_TAG =
  /^(linux|darwin|windows|unix|\w+bsd|solaris|plan9|js|wasm|amd64|arm64|arm|386|cgo|gc|race|ignore|go1.*)$/;

export function projectCommand(folder: string): string | undefined {
  if (existsSync(path.join(folder, 'go.mod'))) return 'go test ./...';
  // In a workspace `./...` matches nothing unless its root is a module.
  const { uses } = parseModFile(readText(path.join(folder, 'go.work')) ?? '');
  const patterns = uses.filter(({ text }) => text.startsWith('./')).map(({ text }) => quote(`${text}/...`));
  return patterns.length > 0 ? `go test ${patterns.join(' ')}` : undefined;
}

/** The tags without which a file's tests are not built. */
function tagsOf(text: string): string[] {
  const constraint = /^\/\/go:build (.*)/m.exec(text)?.[1] ?? '';
  return (constraint.match(/(?<![!\w.])[\w.]+/g) ?? []).filter((tag) => !PLATFORM_TAG.test(tag));
}

function patternFor({ titles }: TestDefinition): string {
  const parts = titles.flatMap((title) => title.split('/'));
  return parts.map((part) => `^${part.split('*').map(escapeRegExp).join('.*')}$`).join('/');
}

export async function commandFor(
  root: string,
  files: string[],
  test?: TestDefinition,
): Promise<string | undefined> {
  const modules = new Map<string, { packages: string[]; patterns: string[]; tags: string[] }>();
  for (const file of files) {
    const text = readText(path.join(root, file)) ?? '';
    const tests = test ? [test] : (await findTests(file, text)).filter(({ titles }) => titles.length === 1);
    if (!file.endsWith('_test.go') || tests.length === 0) continue;
    const folder = foldersAbove(file).find((each) => existsSync(path.join(root, each, 'go.mod'))) ?? '';
    const module = modules.get(folder) ?? { packages: [], patterns: [], tags: [] };
    modules.set(folder, module);
    module.packages.push(`./${path.posix.relative(`/${folder}`, path.posix.dirname(`/${file}`))}`);
    module.patterns.push(...tests.map(patternFor));
    module.tags.push(...tagsOf(text));
  }
  const lines = [...modules].map(([folder, { packages, patterns, tags }]) => {
    const tagged = tags.length > 0 ? ['-tags', [...new Set(tags)].join(',')] : [];
    const line = ['go', 'test', ...tagged, '-run', patterns.join('|'), ...new Set(packages)]
      .map(quote)
      .join(' ');
    return folder ? `(cd ${quote(folder)} && ${line})` : line;
  });
  return lines.join(' && ') || undefined;
}
