import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { pipFiles, uvFiles } from '../../server/platform/tool-settings';
import { readProjectPage } from '../../server/languages/python/deps/registry/simple-api';
import { meets as meetsSpecifier } from '../../server/languages/python/deps/versions';
import { meets as meetsRequirement } from '../../server/languages/rust/deps/installed';
import { withYanks } from '../../server/deps/registry/yanked';
import { archivesIn } from '../support/archive';
import { depsProject } from '../support/deps-project';

describe('versions', () => {
  test.each([
    ['1', '==1.0.*', true],
    ['1.0.0', '>1.0.0rc1', true],
    ['1.0.0b3', '<1.0.0b5', true],
    ['2.0rc1', '>=1.9', true],
    ['1.0.post1', '==1.0', false],
    ['1!2.0', '>=2024', true],
    ['1.5', '~=1.4.2', false],
    ['0.3.0', '^0.2.1', false],
    ['1.9', '^1.2', true],
    ['1.3', '~1.2', false],
    ['2004d', '==2004d', true],
  ])('Python %s against %s is %s', (version, wanted, expected) => {
    expect(meetsSpecifier(version, wanted)).toBe(expected);
  });

  test.each([
    ['0.2.9', '0.2', true],
    ['0.3.0', '0.2', false],
    ['1.3.0', '1.2.*', false],
    ['1.0.0-rc.2', '1.0.0-rc.1', true],
    ['1.0.0-rc.2', '1', false],
    ['0.9.0+wasi-snapshot', '= 0.9.0', true],
  ])('Rust %s against %s is %s', (version, wanted, expected) => {
    expect(meetsRequirement(version, wanted)).toBe(expected);
  });
});

test('a pin that only a yanked release meets is removed, and a wider range is not', () => {
  const page =
    '<a href="a" data-yanked="">tide_calc-1.0.tar.gz</a><a data-requires-python=">=3" href="b">tide.calc-1.1-py3-none-any.whl</a>';
  const answer = { status: 'found', facts: readProjectPage(page, 'tide-calc'), registry: '', at: 0 };
  const removalFor = (text: string) =>
    withYanks(answer, { text, accepts: (one) => meetsSpecifier(one, text) }).facts.removed;
  expect(removalFor('==1.0')).toBe('has only yanked releases that match "==1.0"');
  expect(removalFor('>=1.0')).toBeUndefined();
});

test("pip's and uv's files are found on Windows and macOS", () => {
  const windows = {
    home: 'C:\\Users\\a',
    env: { APPDATA: 'C:\\Users\\a\\Roaming', ProgramData: 'C:\\Data' },
  };
  expect(pipFiles(windows, 'win32')).toEqual([
    'C:\\Data\\pip\\pip.ini',
    'C:\\Users\\a\\pip\\pip.ini',
    'C:\\Users\\a\\Roaming\\pip\\pip.ini',
  ]);
  expect(uvFiles(windows, 'win32')).toEqual(['C:\\Users\\a\\Roaming\\uv\\uv.toml', 'C:\\Data\\uv\\uv.toml']);
  expect(pipFiles({ home: '/Users/a', env: {} }, 'darwin').at(-1)).toBe(
    '/Users/a/Library/Application Support/pip/pip.conf',
  );
});

test('credentials go to their own registry, and into no finding', async () => {
  const project = await depsProject(
    {
      'pyproject.toml': `[project]\ndependencies = ["tide-mirage"]\n[[tool.uv.index]]\nname = "corp"\nurl = "{{registry}}/private/pypi/simple"\n`,
      'Cargo.toml':
        '[dependencies]\ntide-mirage = { version = "1", registry = "corp" }\nother-mirage = "1"\n',
      '.cargo/config.toml': '[registries.corp]\nindex = "sparse+{{registry}}/private/crates/"\n',
      '~/.cargo/credentials.toml': '[registries.corp]\ntoken = "s3cret"\n',
    },
    [],
  );
  Object.assign(project.env, { UV_INDEX_CORP_USERNAME: 'me', UV_INDEX_CORP_PASSWORD: 's3cret' });
  const findings = await project.checker().checkFiles(['.'], { skipsCompilers: true });
  expect(
    Object.fromEntries(project.registry.requests.map(({ path, headers }) => [path, headers.authorization])),
  ).toEqual({
    'private/pypi/simple/tide-mirage/': `Basic ${btoa('me:s3cret')}`,
    'pypi/simple/tide-mirage/': undefined,
    'private/crates/ti/de/tide-mirage': 's3cret',
    'crates/ot/he/other-mirage': undefined,
  });
  expect(JSON.stringify(findings)).not.toContain('s3cret');
});

test.each([
  ['CRLF', (text: string) => text.replaceAll('\n', '\r\n')],
  ['a byte order mark', (text: string) => `\ufeff${text}`],
  ['UTF-16', (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('files saved with %s give the same places', async (_, save) => {
  const project = await depsProject({
    'requirements.txt': save('list-mirage==1.0 \\\n  --hash=sha256:00\n'),
    'tool.py': save('# /// script\n# dependencies = ["block-mirage"]\n# ///\nimport os, \\\n  code_mirage\n'),
    'Cargo.toml': save('[dependencies]\ntable-mirage = "1"\n'),
    'src/lib.rs': save('// note\nuse path_mirage::X;\n'),
  });
  const findings = await project.checker().checkFiles(['.'], { skipsCompilers: true });
  expect(
    findings.map(({ severity, file, line, column, name }) => `${severity} ${file}:${line}:${column} ${name}`),
  ).toEqual([
    'error Cargo.toml:2:1 table-mirage',
    'error requirements.txt:1:1 list-mirage',
    'error src/lib.rs:2:5 path_mirage',
    'error tool.py:2:20 block-mirage',
    'error tool.py:5:3 code_mirage',
  ]);
});

test('no reader throws on truncated or mangled input', async () => {
  let seed = 4;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % Math.max(1, limit);
  const scraps = [
    '"',
    "'''",
    '\\',
    '[',
    ']',
    '{',
    '(',
    '=',
    '\0',
    '\r',
    '#',
    '::',
    '__proto__',
    'constructor',
    '\ud83d',
    '*',
  ];
  const mangle = (text: string) => {
    const [at, other] = [below(text.length), below(text.length)];
    const endings = ['', text.slice(other), scraps[below(scraps.length)] + text.slice(at)];
    return text.slice(0, at) + endings[below(endings.length)];
  };
  const archives = archivesIn(path.join(import.meta.dirname, '../cases/deps')).filter(({ name }) =>
    /^(py|rs)-/.test(name),
  );
  expect(archives.length).toBeGreaterThan(50);
  for (const archive of archives) {
    const files = Object.entries(archive.filesUnder(''));
    const project = await depsProject({});
    for (let round = 0; round < 6; round += 1) {
      project.write(Object.fromEntries(files.map(([name, text]) => [name, below(2) ? mangle(text) : text])));
      const findings = await project.checker({ offline: true }).checkFiles(['.'], { skipsCompilers: true });
      expect(
        findings.filter(({ message }) => /undefined|internal|failed/i.test(message)),
        archive.name,
      ).toEqual([]);
    }
  }
}, 120_000);
