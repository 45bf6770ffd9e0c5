import validRange from 'semver/ranges/valid';

/** Old packages have capitals; none begins with a dot, a dash or an underscore. */
const PACKAGE_NAME = /^(?:@[a-z\d][\w.-]*\/[\w.-]+|[a-z\d][\w.-]*)/i;
const LONGEST_NAME = 214;

/** `@scope/name/sub/path` as its package and the rest, or nothing when no package could have that name. */
export function splitSpecifier(specifier: string): { name: string; subpath: string } | undefined {
  const name = PACKAGE_NAME.exec(specifier)?.[0];
  if (!name || name.length > LONGEST_NAME) return undefined;
  const subpath = specifier.slice(name.length);
  return subpath === '' || subpath.startsWith('/') ? { name, subpath } : undefined;
}

export function isPackageName(name: string): boolean {
  return splitSpecifier(name)?.subpath === '';
}

/** `name@range`, as commands, aliases and `npm:` specifiers spell it. The range may be empty. */
export function splitVersion(text: string): { name: string; wanted: string } {
  const at = text.indexOf('@', 1);
  return at < 0 ? { name: text, wanted: '' } : { name: text.slice(0, at), wanted: text.slice(at + 1) };
}

/** The DefinitelyTyped package that describes `name`. */
export function typesPackageOf(name: string): string {
  return `@types/${name.replace(/^@(.+)\//, '$1__')}`;
}

/** Most ranges are as plain as `^1.2.3`, and semver is slow to say so. */
export function isRange(wanted: string): boolean {
  return /^[~^]?\d{1,9}\.\d{1,9}\.\d{1,9}$/.test(wanted) || validRange(wanted, { loose: true }) !== null;
}

export type Spec =
  | { from: 'registry'; name: string; wanted: string }
  | { from: 'catalog'; catalog: string }
  /** Git, a folder, a tarball, the workspace, JSR, a patch, or a template's hole. */
  | { from: 'elsewhere' };

/** Where the dependency `key: spec` comes from. For an alias, `name` is the real package. */
export function readSpec(key: string, spec: string): Spec {
  const text = spec.trim();
  if (text.startsWith('catalog:'))
    return { from: 'catalog', catalog: text.slice('catalog:'.length) || 'default' };
  const target = text.replace(/^npm:/, '');
  // Yarn also writes a plain range as `npm:^1.0.0`.
  const { name, wanted } =
    target === text || isRange(target) ? { name: key, wanted: target } : splitVersion(target);
  const isVersion = isRange(wanted) || /^(?!.*\.(tgz|tar|gz)$)\w[\w.+-]*$/.test(wanted);
  return isVersion && isPackageName(name) ? { from: 'registry', name, wanted } : { from: 'elsewhere' };
}
