import { readFileSync, statSync } from 'node:fs';
import { unzipSync, type Unzipped } from 'fflate';
import type { Project } from '../../../../deps/project/project';
import { readClassFile, type ClassFile } from './class-file';

const MAX_BYTES = 256 * 2 ** 20;
/** A multi-release jar keeps more classes under META-INF/versions. */
const CLASS_ENTRY = /^(?:META-INF\/versions\/\d+\/)?(.+)\/([^/]+)\.class$/;

/** The classes of an archive. */
export class Jar {
  /** Class names such as `Map$Entry`, by package. Nothing when the archive can't be read. */
  readonly packages?: Map<string, Set<string>>;
  private readonly classes = new Map<string, ClassFile[]>();

  constructor(private readonly file: string) {
    const packages = new Map<string, Set<string>>();
    const listing = this.extract((entry) => {
      const [, folder, name] = CLASS_ENTRY.exec(entry) ?? [];
      const key = folder?.replaceAll('/', '.');
      if (key && name && !/\$\d/.test(name))
        packages.set(key, (packages.get(key) ?? new Set<string>()).add(name));
      return false;
    });
    if (listing) this.packages = packages;
  }

  /** Each release's copy of a class. */
  read(binaryName: string): ClassFile[] {
    const wanted = `${binaryName.replaceAll('.', '/')}.class`;
    const found =
      this.classes.get(binaryName) ??
      Object.values(
        this.extract(
          (entry) => entry === wanted || (entry.startsWith('META-INF/') && entry.endsWith(`/${wanted}`)),
        ) ?? {},
      ).flatMap((bytes) => readClassFile(bytes) ?? []);
    this.classes.set(binaryName, found);
    return found;
  }

  private extract(wants: (entry: string) => boolean): Unzipped | undefined {
    try {
      if (statSync(this.file).size > MAX_BYTES) return undefined;
      return unzipSync(readFileSync(this.file), {
        filter: ({ name, originalSize }) => wants(name) && originalSize < MAX_BYTES,
      });
    } catch {
      return undefined;
    }
  }
}

const opened = new Map<string, { modified?: number; jar: Jar }>();

export function openJar(project: Project, file: string): Jar {
  const modified = project.disk.stat(file)?.mtimeMs;
  const known = opened.get(file);
  const jar = known && known.modified === modified ? known.jar : new Jar(file);
  opened.set(file, { modified, jar });
  return jar;
}
