import path from 'node:path';
import { expect, test } from 'vitest';
import { runnersOf } from '../../server/lab/language';
import { LANGUAGES } from '../../server/languages';
import { planCheck } from '../../server/shell/plan';
import { describePlan } from '../../server/shell/render';

const root = path.resolve('/no/such/project');
const other = path.resolve('/no/such/other');
const planOf = async (line: string, cwd = root) =>
  (await planCheck(line, { root, cwd, env: { OTHER: other }, runners: await runnersOf(LANGUAGES) }))!;

test.for([
  'npm --prefix ../other test',
  'npm test --prefix=../other',
  'npm -C "$OTHER" run test',
  'pnpm --dir ../other test',
  'yarn --cwd ../other test',
  'bun --cwd ../other test',
  'make -C ../other test',
  'make -C.. -Cother check',
  'timeout 60 make --directory=../other test',
  'just --justfile ../other/justfile test',
  'cargo test --manifest-path ../other/Cargo.toml',
  'go -C ../other test ./...',
  'go test -C ../other ./...',
  'mvn -f ../other/pom.xml test',
  './gradlew -p ../other test',
  'uv run --directory ../other pytest',
  'env -C ../other npm test',
  'tox -c ../other/tox.ini',
  'ctest --test-dir ../other',
  'npx vitest run --root ../other',
])('"%s" tests the other project', async (line) => {
  expect((await planOf(line)).directory).toBe(other);
});

test.for([
  'npm test -- --prefix ../other',
  'make -f ../other/shared.mk test',
  'cargo test -p other',
  'ctest -C Release',
  'pytest -c ../other/pytest.ini',
])('"%s" tests this project', async (line) => {
  expect((await planOf(line)).directory).toBe(root);
});

test.for([
  'npm --prefix ../other test && go test ./...',
  'go test ./... && make -C ../other test',
  'make -C ../other && go test ./...',
])('"%s" is repeated without the step in the other project', async (line) => {
  const plan = await planOf(line);
  expect([plan.directory, describePlan(plan, root)]).toEqual([root, 'go test ./...']);
});

test('a flag that leads into the project from outside is made absolute, so that a replay can move it', async () => {
  const plan = await planOf('go -C project test ./...', path.dirname(root));
  expect(plan.steps.map(({ argv }) => path.resolve(argv[2]))).toEqual([root]);
});
