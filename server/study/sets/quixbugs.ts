import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { SYSTEM } from '../../platform/system';
import { UserError } from '../../platform/errors';
import { namesIn, writeAtomically } from '../../platform/files';
import { quote } from '../../shell/words';
import type { SetOfType } from '../definition';
import type { Bug, BugList, SetContext, State } from './set';

type Reader = (file: string) => string;

/** How one language's programs become projects of their own, with no other program and no correct version in them. */
interface Edition {
  tests: { folder: string; pattern: RegExp };
  program(name: string): string;
  command(name: string): string;
  testSide: string[];
  code(name: string, state: State, read: Reader): string;
  /** The other files, by their path in the project, each with its path in the clone. Not every program has all. */
  copied(name: string): [string, string][];
  added: Record<string, string>;
}

const PYTHON: Edition = {
  tests: { folder: 'python_testcases', pattern: /^test_(\w+)\.py$/ },
  program: (name) => `python_programs/${name}.py`,
  command: (name) => `${SYSTEM.python} -m pytest ${quote(`python_testcases/test_${name}.py`)}`,
  testSide: ['python_testcases', 'json_testcases'],
  code: (name, state, read) => read(`${state === 'fixed' ? 'correct_' : ''}python_programs/${name}.py`),
  copied: (name) =>
    [
      'conftest.py',
      'python_programs/node.py',
      `json_testcases/${name}.json`,
      ...[`test_${name}`, 'load_testdata', 'node'].map((module) => `python_testcases/${module}.py`),
    ].map((file) => [file, file]),
  added: {},
};

// The clone's own Gradle build compiles the correct programs too.
const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>quixbugs</groupId>
  <artifactId>program</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
`;

const javaSources = (side: string, folder: string, names: string[]): [string, string][] =>
  names.map((name) => [`src/${side}/java/${folder}/${name}.java`, `${folder}/${name}.java`]);

const JAVA: Edition = {
  tests: { folder: 'java_testcases/junit', pattern: /^(\w+)_TEST\.java$/ },
  program: (name) => `src/main/java/java_programs/${name}.java`,
  command: (name) => `mvn test -Dtest=${name}_TEST`,
  testSide: [],
  code: (name, state, read) =>
    state === 'fixed'
      ? read(`correct_java_programs/${name}.java`).replaceAll('correct_java_programs', 'java_programs')
      : read(`java_programs/${name}.java`),
  copied: (name) => [
    ...javaSources('main', 'java_programs', ['Node', 'WeightedEdge']),
    ...javaSources('test', 'java_testcases/junit', [`${name}_TEST`, 'QuixFixOracleHelper']),
  ],
  added: { 'pom.xml': POM, '.gitignore': 'target/\n' },
};

export function quixBugs(set: SetOfType<'quixbugs'>, context: SetContext): BugList {
  const clone = path.resolve(context.folder, set.path);
  const edition = set.language === 'python' ? PYTHON : JAVA;
  const { folder: testFolder, pattern } = edition.tests;
  const names = namesIn(path.join(clone, testFolder)).flatMap((file) => pattern.exec(file)?.[1] ?? []);
  if (names.length === 0)
    throw new UserError(`${clone} is no clone of QuixBugs: it has no tests in ${testFolder}.`);
  const read: Reader = (file) => readFileSync(path.join(clone, file), 'utf8');

  const bugOf = (name: string): Bug => ({
    id: name,
    task: `${edition.program(name)} has a bug. Fix it. Its tests run with: ${edition.command(name)}`,
    test: edition.command(name),
    config: { test: edition.testSide },
    write(state, folder) {
      const files = { ...edition.added, [edition.program(name)]: edition.code(name, state, read) };
      for (const [file, original] of edition.copied(name))
        if (existsSync(path.join(clone, original))) files[file] = read(original);
      for (const [file, text] of Object.entries(files)) writeAtomically(path.join(folder, file), text, 0o644);
      return Promise.resolve();
    },
  });
  return { bugs: names.sort().map(bugOf) };
}
