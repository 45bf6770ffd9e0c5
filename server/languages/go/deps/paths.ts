/** Hosts whose repositories have an owner and a name. */
const FORGE = /^(github\.com|bitbucket\.org|codeberg\.org|gitee\.com|git\.sr\.ht|golang\.org(?=\/x\/))\//;
const MAJOR = /^v([2-9]|[1-9]\d+)$/;

export function isImportPath(path: string): boolean {
  return /^\w[\w.~+-]*(\/[\w~+-][\w.~+-]*)*$/.test(path) && !path.includes('..');
}

/** Only a path that begins with a host name can be downloaded. */
export function hasHost(path: string): boolean {
  return /^[^/]+\./.test(path);
}

export function isWithin(path: string, module: string): boolean {
  return path === module || path.startsWith(`${module}/`);
}

/** The path and each shorter one, longest first. */
export function prefixesOf(path: string): string[] {
  return path.split('/').map((_, dropped, parts) => parts.slice(0, parts.length - dropped).join('/'));
}

/** The repository's path with its major suffix, where the host's layout tells it. */
export function repositoryOf(path: string): string | undefined {
  const parts = path.split('/');
  return FORGE.test(path) ? parts.slice(0, MAJOR.test(parts[3] ?? '') ? 4 : 3).join('/') : undefined;
}

/** The modules that could hold a package, longest first. */
export function modulesAround(path: string): string[] {
  const shortest = repositoryOf(path) ?? '';
  return prefixesOf(path).filter((prefix) => prefix.length >= shortest.length);
}

/** As proxies and the module cache spell it, for the sake of file systems that ignore case. */
export function escaped(path: string): string {
  return path.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
}

/** Whether a version is a full tag. Branches, queries and pseudo-versions are resolved on demand, and are not. */
export function isRelease(version: string): boolean {
  return /^v\d+\.\d+\.\d+(-[\w.-]+)?(\+incompatible)?$/.test(version) && !/\d{14}-\w{12}/.test(version);
}
