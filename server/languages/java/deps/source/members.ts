export interface TypeFacts {
  parents: string[];
  statics: string[];
}

/** Classes go by their binary names, such as `java.util.Map$Entry`. */
export interface ClassSource {
  /** Without the package: `Map$Entry`. */
  classesIn(packageName: string): ReadonlySet<string>;
  factsOf(binaryName: string): TypeFacts | undefined;
}

export function splitName(binaryName: string): [packageName: string, className: string] {
  const dot = binaryName.lastIndexOf('.');
  return [binaryName.slice(0, Math.max(dot, 0)), binaryName.slice(dot + 1)];
}

/** A class's static members and nested classes, with the inherited ones. Nothing if one of its ancestors is unknown. */
export function membersOf(source: ClassSource, binaryName: string): Set<string> | undefined {
  const members = new Set<string>();
  const lineage = new Set([binaryName]);
  for (const ancestor of lineage) {
    const facts = source.factsOf(ancestor);
    if (!facts) return undefined;
    const [packageName, className] = splitName(ancestor);
    const prefix = `${className}$`;
    for (const other of source.classesIn(packageName)) {
      if (other.startsWith(prefix)) members.add(other.slice(prefix.length));
    }
    for (const member of facts.statics) members.add(member);
    for (const parent of facts.parents) lineage.add(parent);
  }
  return members;
}
