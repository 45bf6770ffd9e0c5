import { expect, test } from 'vitest';
import { askBeforeGrant } from '../../server/agents/hooks/access';
import { normalAddress } from '../../server/project/access';

test.for([
  ['127.0.0.1:5432', '127.0.0.1:5432'],
  ['DB.Example.test:05432', 'db.example.test:5432'],
  ['my_db', 'my_db'],
  ['[0:0::1]:80', '[::1]:80'],
  ['[::1]', '[::1]'],
  ['/run//postgresql/.s.PGSQL.5432', '/run/postgresql/.s.PGSQL.5432'],
])('the address %s is kept as %s', ([given, kept]) => {
  expect(normalAddress(given)).toBe(kept);
});

test.for([
  '',
  '*',
  '5432',
  ':5432',
  'db:',
  'db:65536',
  '::1',
  '[db]:1',
  '1.2.3.400',
  'http://db',
  'a b',
  './s.sock',
  '/',
  '/a\nb',
])('%j is no address', (given) => {
  expect(() => normalAddress(given)).toThrow('is not an address');
});

test.for([
  'probative access db:5432',
  'probative --verbose access -- db',
  'probative access --without-barrier',
  'cd app && npx probative@1 replay --access=db -- npm test',
  '"/home/a b/.local/share/probative/probative" check --access db',
  "bash -c 'node dist/probative.cjs access /run/db.sock'",
  '& "C:\\Tools\\probative.cmd" access db',
  'probative access --remove a; probative \\\n  access b',
])("an agent's line %j is put to the user", (line) => {
  expect(askBeforeGrant(line)?.kind).toBe('ask');
});

test.for([
  'probative access',
  'probative access --json 2>&1 | head',
  'probative access > grants.txt',
  'probative access --help',
  'probative access --remove db',
  'probative replay -- mytool --access db',
  'npm publish --access public',
])("an agent's line %j goes ahead", (line) => {
  expect(askBeforeGrant(line)).toBeUndefined();
});
