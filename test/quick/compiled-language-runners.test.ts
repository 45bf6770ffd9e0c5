import { describe, expect, test } from 'vitest';
import { c } from '../../server/languages/c/replay';
import { go } from '../../server/languages/go/replay';
import type { ReplaySupport } from '../../server/lab/language';
import { rust } from '../../server/languages/rust/replay';
import { readCargoRun } from '../../server/languages/rust/runners/cargo-output';
import { readGoRun } from '../../server/languages/go/runners/go-events';
import { cargoTool } from '../../server/languages/rust/runners/probes/shared/cargo-tool';
import { scratchFolder, writeFiles } from '../support/scratch';

async function commandAt(
  language: ReplaySupport,
  files: Record<string, string>,
  file: string,
  line?: number,
) {
  const root = scratchFolder();
  writeFiles(root, files);
  const tests = await language.tests!.findTests!(file, files[file]);
  return language.tests!.commandFor!(
    root,
    [file],
    tests.findLast((each) => each.line === line),
  );
}

describe('Go', () => {
  const source = `//go:build integration && !windows
package a
func TestA(t *testing.T) {
	for name := range map[string]int{
		"a+b c": 1,
	} { t.Run(name, nil) }
}
func TestMain(m *testing.M) {}
func ExampleA() {}`;
  const files = { 'api/go.mod': 'module api', 'api/a/a_test.go': source };

  test('runs the row at the cursor, in its module and with its tags', async () => {
    expect(await commandAt(go, files, 'api/a/a_test.go', 5)).toBe(
      String.raw`(cd api && go test -tags integration -run '^TestA$/^a\+b_c$' ./a)`,
    );
  });

  test('runs the tests of a file', async () => {
    expect(await commandAt(go, files, 'api/a/a_test.go')).toContain(`-run '^TestA$|^ExampleA$' ./a`);
  });

  test('gives the base a new requirement, and not the version that may be the fix', async () => {
    const base = 'module m\n\nrequire (\n\tx.invalid/lib v1.0.0\n)\n';
    const candidate = 'module m\n\nrequire (\n\tx.invalid/lib v1.1.0\n\tx.invalid/is v0.1.0\n)\n';
    expect(await go.sides!.mergeTestSide!('go.mod', base, candidate)).toBe(
      `${base}\nrequire x.invalid/is v0.1.0\n`,
    );
    expect(await go.sides!.mergeTestSide!('go.mod', base, base.replace('v1.0.0', 'v1.1.0'))).toBe(base);
  });

  test('reads the plain-text build failure of releases before 1.24', () => {
    const run = readGoRun(['# m/a [m/a.test]', 'a/a_test.go:3:2: undefined: X', 'FAIL\tm/a [build failed]']);
    expect(run.packages.get('m/a')?.hasFailedToBuild).toBe(true);
    expect(run.text).toContain('undefined: X');
  });
});

describe('Rust', () => {
  const source = `/// \`\`\`
/// shop::cart::total();
/// \`\`\`
pub fn total() {}
#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn adds() {}
}`;
  const files = { 'Cargo.toml': '', 'src/lib.rs': 'mod cart;', 'src/cart.rs': source };

  test.each([
    [8, 'cargo test --lib cart::tests::adds -- --exact'],
    [1, 'cargo test --doc total'],
    [undefined, 'cargo test --lib cart:: && cargo test --doc cart.rs'],
  ])('runs what is at line %s', async (line, command) => {
    expect(await commandAt(rust, files, 'src/cart.rs', line)).toBe(command);
  });

  test.each([
    ['cfg(test)', true],
    ['cfg(all(test, not(miri)))', true],
    ['cfg(not(test))', false],
    ['cfg(any(test, feature = "x"))', false],
    ['cfg(all(unix, any(a, test, b)))', false],
    ['cfg_attr(test, inline)', false],
  ])('knows whether an item under %s is for tests', async (condition, travels) => {
    const [base, candidate] = [1, 2].map((value) => `#[${condition}]\nconst A: u8 = ${value};\n`);
    expect(await rust.sides!.mergeTestSide!('a.rs', base, candidate)).toBe(travels ? candidate : base);
  });

  test('keeps a fix that is only white space in a string from the base', async () => {
    const merged = await rust.sides!.mergeTestSide!(
      'a.rs',
      'const A: &str = "a b";',
      'const A: &str = "a  b";\n#[test] fn t() {}',
    );
    expect(merged).toBe('const A: &str = "a b";\n\n#[test] fn t() {}\n');
  });

  test('moves the calls of a macro that writes tests along with their semicolons', async () => {
    const file = (value: number, calls: string) =>
      `mod a {\nconst A: u8 = ${value};\nmacro_rules! t { ($n:ident) => { #[test] fn $n() {} } }\n${calls}\n}`;
    const merged = await rust.sides!.mergeTestSide!(
      'a.rs',
      file(1, 't!(old);'),
      file(2, 't!(one);\nt!(two);'),
    );
    expect(merged?.replace(/\n+/g, '\n')).toBe(file(1, 't!(one);\nt!(two);'));
  });

  test('leaves a manifest that is not TOML to Cargo', async () => {
    expect(await rust.sides!.mergeTestSide!('Cargo.toml', '[package]', '[dev-dependencies')).toBe(
      '[package]',
    );
  });

  test('reads a result that a child process tore from its line', () => {
    const lines = [
      '     Running tests/a.rs (target/a-1)',
      'running 2 tests',
      'test a ... hello',
      'ok',
      'test b ... ',
    ];
    expect(readCargoRun(lines).targets[0].tests()).toEqual([
      { name: 'a', outcome: 'passed' },
      { name: 'b', outcome: 'unfinished' },
    ]);
  });

  test('reads a result behind what another test printed without a line end', () => {
    const lines = [
      '     Running tests/a.rs (target/a-1)',
      'running 2 tests',
      '\x1b[1A\r\x1b[0Jtest a ... ok',
      '50%test b ... FAILED',
    ];
    expect(readCargoRun(lines).targets[0].tests()).toEqual([
      { name: 'a', outcome: 'passed' },
      { name: 'b', outcome: 'failed' },
    ]);
  });

  test('leads a target folder that a configuration file shares into the sandbox', () => {
    const root = scratchFolder();
    writeFiles(root, { '.cargo/config.toml': '[build]\ntarget-dir = "../shared"' });
    const env: NodeJS.ProcessEnv = {};
    cargoTool(['build'], { root, cwd: root, folder: root, env });
    expect(env.CARGO_TARGET_DIR).toContain(root);
  });
});

describe('C and C++', () => {
  test('keeps a fix inside a conditional of a Makefile from the base', async () => {
    const flags = (value: string) => `ifdef X\n  CFLAGS += ${value}\nendif\n`;
    const merged = await c.sides!.mergeTestSide!(
      'Makefile',
      `${flags('-DA')}test:\n\t./a\n`,
      `${flags('-DB')}TESTS = a b\ntest: $(TESTS)\n\t./b\n`,
    );
    expect(merged).toBe(`${flags('-DA')}TESTS = a b\ntest: $(TESTS)\n\t./b\n`);
  });

  test.each([
    ['gtest_discover_tests(unit)', String.raw`ctest --test-dir build -R 'A(/[0-9]+)?\.B([/<]|$)'`],
    ['add_test(NAME unit COMMAND unit)', `GTEST_FILTER='A.B:*/A.B/*:A/*.B' ctest --test-dir build`],
  ])('runs the case at the cursor under %s', async (listing, command) => {
    const files = { 'CMakeLists.txt': `enable_testing()\n${listing}`, 'a_test.cc': 'TEST(A, B) {}' };
    expect(await commandAt(c, files, 'a_test.cc', 1)).toContain(command);
  });
});

test("a message that nextest hands on is read in the middle of Cargo's own line", () => {
  const lines = ['    Finished{"reason":"compiler-artifact","executable":"rate"}', ' `test` profile'];
  expect(readCargoRun(lines).messages).toMatchObject([{ executable: 'rate' }]);
});
