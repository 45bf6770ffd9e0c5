import { lazyTable, wordSet } from '../../../../deps/table';

interface JdkTable {
  newest: number;
  /** By package and class: its static members, its parents after `^`, and its last release after `@` if it is gone. */
  packages: Record<string, Record<string, string>>;
}

/** Below these, no library may add a package. */
const RESERVED =
  /^(java|javax\.(accessibility|crypto|imageio|lang|naming|net|print|script|smartcardio|sound|sql|swing|tools)|com\.sun\.net\.httpserver)(\.|$)/;
/** The JDK's, but libraries put classes there too, or it is internal and differs between vendors. */
const SHARED =
  /^(sun|com\.sun\.tools\.javac|jdk\.(internal|incubator)|org\.w3c\.dom\.\w+|javax\.(transaction|annotation)$|netscape)/;

/** Java 26's best-known additions. Model-written, until the table is made from a build of it. */
const LATER = wordSet(`java.lang.LazyConstant java.lang.String.UNICODE_CASEFOLD_ORDER java.util.List.ofLazy
  java.util.Map.ofLazy java.util.UUID.ofEpochMillis java.security.PEM javax.crypto.spec.HPKEParameterSpec
  java.net.http.HttpOption java.net.http.StreamLimitException java.net.http.UnsupportedProtocolVersionException
  java.net.http.HttpClient.Version.HTTP_3`);

const table = lazyTable('jdk.json', ({ newest, packages }: JdkTable) => ({
  newest,
  packages: new Map(
    Object.entries(packages).map(([name, classes]) => [
      name,
      { classes, names: new Set(Object.keys(classes)) },
    ]),
  ),
}));

/** A binary name such as `java.util.Map$Entry`, as its package and the rest. */
function splitName(binaryName: string): [packageName: string, className: string] {
  const dot = binaryName.lastIndexOf('.');
  return [binaryName.slice(0, Math.max(dot, 0)), binaryName.slice(dot + 1)];
}

function rowOf(binaryName: string): string[] | undefined {
  const [packageName, className] = splitName(binaryName);
  const found = table().packages.get(packageName);
  return found?.names.has(className) ? found.classes[className]?.split(' ').filter(Boolean) : undefined;
}

export function newestRelease(): number {
  return table().newest;
}

export function isInLaterRelease(name: string): boolean {
  return LATER.has(name);
}

export function jdkPackage(packageName: string): ReadonlySet<string> | undefined {
  return table().packages.get(packageName)?.names;
}

export function jdkPackages(): Iterable<string> {
  return table().packages.keys();
}

/** A class's static members and nested classes, with the inherited ones. */
export function membersOf(binaryName: string): string[] {
  const [packageName, className] = splitName(binaryName);
  const nested = [...(jdkPackage(packageName) ?? [])].filter((other) => other.startsWith(`${className}$`));
  return [
    ...nested.map((other) => other.slice(className.length + 1)),
    ...(rowOf(binaryName) ?? []).flatMap((word) => (word.startsWith('^') ? membersOf(word.slice(1)) : word)),
  ];
}

/** The last release that has a class, if it is gone. */
export function lastReleaseOf(binaryName: string): number | undefined {
  const mark = rowOf(binaryName)?.find((word) => word.startsWith('@'));
  return mark === undefined ? undefined : Number(mark.slice(1));
}

/** Whether the JDK alone says what is in a package. One that has left the JDK may now come from a library. */
export function belongsToJdk(packageName: string): boolean {
  if (RESERVED.test(packageName)) return true;
  const classes = SHARED.test(packageName) ? [] : [...(jdkPackage(packageName) ?? [])];
  return classes.some((name) => lastReleaseOf(`${packageName}.${name}`) === undefined);
}
