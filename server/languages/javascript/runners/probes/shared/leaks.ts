import fs from 'fs';
import path from 'path';
import { fileURLToPath } from 'url';

type FileReader = (this: unknown, file: unknown, ...rest: unknown[]) => unknown;

/** Notes each file that this process loads from the user's own tree. Loaders and bundlers all read through `fs`. */
export function probeLeaks(projectRoot: string, log: string): void {
  const { appendFileSync } = fs;
  // On Windows the case of a path, and above all of its drive, varies from tool to tool.
  const fold = (file: string): string => (path.sep === '/' ? file : path.normalize(file).toLowerCase());
  const prefix = fold(projectRoot + path.sep);
  const isInProject = (file: string): boolean => fold(file).startsWith(prefix);
  const noted = new Set<string>();
  const note = (file: unknown): void => {
    const isUrl = file instanceof URL || (typeof file === 'string' && file.startsWith('file:'));
    const name = isUrl && String(file).startsWith('file:///') ? fileURLToPath(String(file)) : file;
    if (typeof name !== 'string' || !isInProject(name) || noted.has(name)) return;
    noted.add(name);
    appendFileSync(log, `${name}\n`);
  };
  const wrap = (owner: object, name: string): void => {
    const methods = owner as Record<string, FileReader>;
    const original = methods[name] as FileReader;
    methods[name] = new Proxy(original, {
      apply(target, self, args: Parameters<FileReader>) {
        note(args[0]);
        return target.apply(self, args);
      },
    });
  };
  wrap(fs, 'readFileSync');
  wrap(fs, 'readFile');
  wrap(fs.promises, 'readFile');
  // Later releases load ES modules with a reader that they took before we ran, but that one still opens through this.
  wrap(fs, 'openSync');
}
