import fs from 'node:fs';
import path from 'node:path';
import { cacheHome, runCli, scratchFolder, userEnvironment, writeFiles } from './scratch';

export const AGENTS = path.join(import.meta.dirname, 'study-agents');

export function recordsIn(out: string) {
  const folder = path.join(out, 'records');
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.sort().map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')));
}

/** A folder with these files and a study.json. */
export function scratchStudy(study: object, files: Record<string, string> = {}) {
  const folder = scratchFolder();
  const env = userEnvironment({
    XDG_CACHE_HOME: cacheHome(path.join(folder, 'cache')),
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
  });
  writeFiles(folder, { ...files, 'study.json': JSON.stringify({ version: 1, ...study }) });
  return {
    folder,
    env,
    cli: (...args: string[]) => runCli(['study', ...args], { cwd: folder, env }),
    records: (out = 'study.results') => recordsIn(path.join(folder, out)),
  };
}

/** Bugs whose tests cost next to nothing: the file `answer` must say "right". */
export const shellSet = (list: string) => ({
  type: 'commands',
  list,
  buggy: 'echo wrong > "$DIR/answer"',
  fixed: 'echo right > "$DIR/answer"',
  test: 'grep -q right answer',
});
