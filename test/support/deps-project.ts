import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { DependencyChecker, type CheckerOptions } from '../../server/deps';
import { LANGUAGES } from '../../server/languages';
import { registryEnvironment, startRegistry } from './registry';
import { scratchFolder, writeFiles } from './scratch';

/**
 * A project whose package managers ask a stand-in registry that knows `listings`. `{{registry}}` in a file is its
 * address, and a file under `~/` goes to the home folder.
 */
export async function depsProject(files: Record<string, string | Buffer>, listings: string[] = []) {
  const scratch = scratchFolder();
  const [root, home] = [path.join(scratch, 'project'), path.join(scratch, 'home')];
  const registry = await startRegistry(listings);
  const env = registryEnvironment(registry.url, home);
  const fill = (text: string) =>
    text
      .replaceAll('{{registry}}', registry.url)
      .replaceAll('{{host}}', registry.url.replace('http:', ''))
      .replaceAll('{{root}}', root)
      .replaceAll('{{home}}', home);
  const write = (more: Record<string, string | Buffer>) => {
    for (const [name, content] of Object.entries(more)) {
      const filled = typeof content === 'string' ? fill(content) : content;
      writeFiles(name.startsWith('~/') ? home : root, { [name.replace(/^~\//, '')]: filled });
    }
  };
  fs.mkdirSync(root);
  write(files);
  return {
    root,
    home,
    env,
    registry,
    fill,
    write,
    commit: () => execSync('git init -q && git add -A && git commit -qm base', { cwd: root, env }),
    checker: (options: Partial<CheckerOptions> = {}) =>
      new DependencyChecker({ languages: LANGUAGES, root, env, trusted: true, offline: false, ...options }),
  };
}
