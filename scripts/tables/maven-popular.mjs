// Regenerates the list of well-known Maven artifacts: those that widely used bills of materials manage.
// Usage: node scripts/tables/maven-popular.mjs BOM.pom..., each from `mvn dependency:copy -Dartifact=G:A:V:pom`
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { writeTable } from './shared.mjs';

const files = process.argv.slice(2);
const MANAGED = /<(?:dependency|plugin)>\s*<groupId>([\w.-]+)<\/groupId>\s*<artifactId>([\w.-]+)</g;
const counts = new Map();
for (const file of files) {
  const names = [...readFileSync(file, 'utf8').matchAll(MANAGED)].map(
    ([, group, artifact]) => `${group}:${artifact}`,
  );
  for (const name of new Set(names)) counts.set(name, (counts.get(name) ?? 0) + 1);
}

writeTable('java', 'maven-popular', {
  source: `The artifacts managed by ${files.map((file) => path.basename(file, '.pom')).join(', ')} (Apache-2.0)`,
  names: [...counts.keys()]
    .filter((name) => !name.endsWith('-deployment'))
    .sort((a, b) => counts.get(b) - counts.get(a)),
});
