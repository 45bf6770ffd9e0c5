// Runs one benchmark: `npm run bench -- NAME [ARGUMENTS]`. Each is a NAME.bench.mjs beside this file.
import { readdirSync } from 'node:fs';

const SUFFIX = '.bench.mjs';
const names = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const load = (name) => import(`./${name}${SUFFIX}`);
const [name, ...args] = process.argv.slice(2);

if (names.includes(name)) {
  await (await load(name)).run(args);
} else {
  for (const each of names) console.log(`npm run bench -- ${each} ${(await load(each)).usage}`);
  process.exitCode = name ? 2 : 0;
}
