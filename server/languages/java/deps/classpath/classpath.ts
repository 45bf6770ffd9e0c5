import type { Project } from '../../../../deps/project/project';
import { jdkPackage, jdkType } from '../source/jdk';
import { splitName, type ClassSource, type TypeFacts } from '../source/members';
import { openJar, type Jar } from './jar';
import { librariesOf, type JavaLibrary } from './libraries';

const organisationOf = (name: string): string => name.split('.', 2).join('.');

/** The classes of the dependencies that are on disk, and through them those of the JDK. */
class Classpath implements ClassSource {
  private readonly packages = new Map<string, { library: JavaLibrary; jar: Jar }[]>();
  /** Libraries of which something is not on disk or can't be read. */
  private readonly gaps: JavaLibrary[];

  constructor(project: Project) {
    const libraries = librariesOf(project);
    this.gaps = libraries.filter(({ state }) => state === 'absent');
    for (const library of libraries) {
      for (const jar of library.jars.map((file) => openJar(project, file))) {
        if (!jar.packages) this.gaps.push(library);
        for (const name of jar.packages?.keys() ?? [])
          this.packages.set(name, [...(this.packages.get(name) ?? []), { library, jar }]);
      }
    }
  }

  get isComplete(): boolean {
    return this.gaps.length === 0;
  }

  /** The libraries that have classes in a package. */
  providers(packageName: string): JavaLibrary[] {
    return [...new Set(this.packages.get(packageName)?.map(({ library }) => library))];
  }

  /** A library that is not on disk and could add to the package, since related artifacts often share one. */
  gapNear(packageName: string): JavaLibrary | undefined {
    const kin = [packageName, ...this.providers(packageName).map(({ group }) => group)].map(organisationOf);
    return this.gaps.find(
      ({ group }) =>
        kin.includes(organisationOf(group)) || packageName.split('.').includes(group.replace(/.*[.-]/, '')),
    );
  }

  classesIn(packageName: string): ReadonlySet<string> {
    const jars = this.packages
      .get(packageName)
      ?.map(({ jar }) => jar.packages?.get(packageName) ?? new Set<string>());
    if (!jars) return jdkPackage(packageName) ?? new Set();
    return jars.length === 1 && jars[0] ? jars[0] : new Set(jars.flatMap((names) => [...names]));
  }

  factsOf(binaryName: string): TypeFacts | undefined {
    const [packageName, name] = splitName(binaryName);
    const holders =
      this.packages.get(packageName)?.filter(({ jar }) => jar.packages?.get(packageName)?.has(name)) ?? [];
    if (holders.length === 0) return jdkType(binaryName);
    const copies = holders.map(({ jar }) => jar.read(binaryName));
    if (copies.some((found) => found.length === 0)) return undefined;
    return {
      parents: copies.flat().flatMap(({ parents }) => parents),
      statics: copies.flat().flatMap(({ statics }) => statics),
    };
  }
}

export function classpathOf(project: Project): Classpath {
  return new Classpath(project);
}
