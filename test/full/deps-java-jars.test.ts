import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { zipSync } from 'fflate';
import { expect, test, type TestContext } from 'vitest';
import { readClassFile } from '../../server/languages/java/deps/classpath/class-file';
import { depsProject } from '../support/deps-project';
import { scratchFolder, writeFiles } from '../support/scratch';
import { needs } from '../support/toolchain';

const SOURCES = {
  'Base.java': `package org.mast.kit;
    public class Base { public static final long LIMIT = 1L << 40; public static void inherited() {} public static class Part {} }`,
  'Ropes.java': `package org.mast.kit;
    public class Ropes extends Base { public static void tie() { Runnable r = () -> {}; } public void own() {} public enum Knot { REEF } }`,
};
let classes: Record<string, Buffer> | undefined;

function compiled(context: TestContext) {
  needs(context, 'javac -version');
  if (classes) return classes;
  const folder = scratchFolder();
  writeFiles(folder, SOURCES);
  execFileSync('javac', ['-d', '.', ...Object.keys(SOURCES)], { cwd: folder });
  const names = fs.readdirSync(path.join(folder, 'org/mast/kit')).map((name) => `org/mast/kit/${name}`);
  return (classes = Object.fromEntries(
    names.map((name) => [name, fs.readFileSync(path.join(folder, name))]),
  ));
}

const jarOf = (context: TestContext) => Buffer.from(zipSync(compiled(context)));
const inMaven = (artifact: string, ending: string, version = '1.0.0') =>
  `~/.m2/repository/org/mast/${artifact}/${version}/${artifact}-${version}.${ending}`;
const dependency = (artifact: string, version?: string, more = '') =>
  `<dependency><groupId>org.mast</groupId><artifactId>${artifact}</artifactId>${version ? `<version>${version}</version>` : ''}${more}</dependency>`;
const pom = (dependencies: string, more = '') =>
  `<project>${more}<dependencies>${dependencies}</dependencies></project>`;

async function findingsFor(files: Record<string, string | Buffer>, code = 'import org.mast.kit.Sails;') {
  const project = await depsProject({ ...files, 'src/Main.java': code });
  const findings = await project.checker({ offline: true }).checkFiles(['src']);
  return findings.map(({ severity, name }) => `${severity} ${name}`);
}

test('classes, nested classes and static members are held against a declared jar', async (context) => {
  const code = `
    import org.mast.kit.Ropes;
    import org.mast.kit.Ropes.Knot;
    import org.mast.kit.Sails;
    import org.mast.kit.rigging.Block;
    import org.elsewhere.Unknown;
    import static org.mast.kit.Ropes.inherited;
    import static org.mast.kit.Ropes.Part;
    import static org.mast.kit.Ropes.Knot.GRANNY;
    class Main { void run() { Ropes.tie(); Ropes.splice(Ropes.LIMIT); } }`;
  const files = { 'pom.xml': pom(dependency('kit', '1.0.0')), [inMaven('kit', 'jar')]: jarOf(context) };
  expect(await findingsFor(files, code)).toEqual([
    'error org.mast.kit.Sails',
    'warning org.mast.kit.rigging.Block',
    'error org.mast.kit.Ropes.Knot.GRANNY',
    'error org.mast.kit.Ropes.splice',
  ]);
});

test('a jar is found through a bill of materials and another dependency', async (context) => {
  const managed = (inner: string) =>
    `<dependencyManagement><dependencies>${inner}</dependencies></dependencyManagement>`;
  const files = {
    'pom.xml': pom(dependency('starter'), managed(dependency('bom', '1.0.0', '<scope>import</scope>'))),
    [inMaven('bom', 'pom')]: pom('', managed(dependency('starter', '1.0.0') + dependency('kit', '2.0.0'))),
    [inMaven('starter', 'pom')]: pom(dependency('kit', '1.0.0'), '<packaging>pom</packaging>'),
    [inMaven('kit', 'jar', '2.0.0')]: jarOf(context),
  };
  expect(await findingsFor(files)).toEqual(['error org.mast.kit.Sails']);
});

test("Gradle's cache and the project's own jars count too", async (context) => {
  const cached = `~/.gradle/caches/modules-2/files-2.1/org.mast/kit/1.0.0/${'ab'.repeat(20)}/kit-1.0.0.jar`;
  const gradle = { 'build.gradle': "dependencies { api 'org.mast:kit:1.0.0' }", [cached]: jarOf(context) };
  expect(await findingsFor(gradle)).toEqual(['error org.mast.kit.Sails']);
  expect(await findingsFor({ 'lib/kit.jar': jarOf(context) })).toEqual(['error org.mast.kit.Sails']);
});

test('another version on disk, or a damaged jar, denies nothing', async (context) => {
  const wanting = (version: string) => ({ 'pom.xml': pom(dependency('kit', version)) });
  expect(await findingsFor({ ...wanting('2.0.0'), [inMaven('kit', 'jar')]: jarOf(context) })).toEqual([]);
  expect(
    await findingsFor({ ...wanting('1.0.0'), [inMaven('kit', 'jar')]: jarOf(context).subarray(0, 99) }),
  ).toEqual([]);
});

test('an unknown version, or a related jar that is not on disk, leaves a warning', async (context) => {
  const jar = { [inMaven('kit', 'jar')]: jarOf(context) };
  for (const dependencies of [
    dependency('kit'),
    dependency('kit', '1.0.0') + dependency('kit-sails', '1.0.0'),
  ])
    expect(await findingsFor({ ...jar, 'pom.xml': pom(dependencies) })).toEqual([
      'warning org.mast.kit.Sails',
    ]);
});

test('a class file gives its parents and static members, and a cut one gives nothing', (context) => {
  const bytes = compiled(context)['org/mast/kit/Ropes.class'];
  expect(readClassFile(bytes)).toMatchObject({ parents: ['org.mast.kit.Base'], exported: ['tie'] });
  for (let length = 0; length < bytes.length / 2; length += 7)
    expect(readClassFile(bytes.subarray(0, length))).toBeUndefined();
});
