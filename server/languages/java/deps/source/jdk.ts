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
export const LATER_NAMES =
  wordSet(`java.lang.LazyConstant java.lang.String.UNICODE_CASEFOLD_ORDER java.util.List.ofLazy
  java.util.Map.ofLazy java.util.UUID.ofEpochMillis java.security.PEM javax.crypto.spec.HPKEParameterSpec
  java.net.http.HttpOption java.net.http.StreamLimitException java.net.http.UnsupportedProtocolVersionException
  java.net.http.HttpClient.Version.HTTP_3`);

export const jdkTable = lazyTable('jdk.json', ({ newest, packages }: JdkTable) => ({
  newest,
  packages: new Map(
    Object.entries(packages).map(([name, classes]) => [name, new Map(Object.entries(classes))]),
  ),
}));

/** A binary name such as `java.util.Map$Entry`, as its package and the rest. */
function splitName(binaryName: string): [packageName: string, className: string] {
  const dot = binaryName.lastIndexOf('.');
  return [binaryName.slice(0, Math.max(dot, 0)), binaryName.slice(dot + 1)];
}

function rowOf(binaryName: string): string[] | undefined {
  const [packageName, className] = splitName(binaryName);
  return jdkTable().packages.get(packageName)?.get(className)?.split(' ').filter(Boolean);
}

/** The names of a package's classes, with `$` before a nested one's own. */
const classesIn = (packageName: string): string[] => [
  ...(jdkTable().packages.get(packageName)?.keys() ?? []),
];

/** The packages of the present JDK that have a class of this name. */
export function jdkPackagesWith(name: string): string[] {
  return [...jdkTable().packages.keys()].filter(
    (one) => rowOf(`${one}.${name}`) && lastReleaseOf(`${one}.${name}`) === undefined,
  );
}

/** A class's static members and nested classes, with the inherited ones. */
export function membersOf(binaryName: string): string[] {
  const [packageName, className] = splitName(binaryName);
  const nested = classesIn(packageName).filter((other) => other.startsWith(`${className}$`));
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
  const classes = SHARED.test(packageName) ? [] : classesIn(packageName);
  return classes.some((name) => lastReleaseOf(`${packageName}.${name}`) === undefined);
}
