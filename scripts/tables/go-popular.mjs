// Regenerates the list of popular Go modules.
// Usage: node scripts/tables/go-popular.mjs WHEEL, after `pip download --no-deps guarddog`
import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { writeTable } from './shared.mjs';

const [wheel] = process.argv.slice(2);
const [list] = Object.values(
  unzipSync(readFileSync(wheel), { filter: ({ name }) => name.endsWith('/top_go_packages.json') }),
);

writeTable('go', 'go-popular', {
  source: `top_go_packages.json of GuardDog ${/guarddog-([\d.]+)-/.exec(wheel)[1]}, by Datadog (Apache-2.0)`,
  names: JSON.parse(strFromU8(list)).packages,
});
