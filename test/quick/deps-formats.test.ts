import { expect, test } from 'vitest';
import { readJson } from '../../server/formats/json';
import { readToml } from '../../server/formats/toml';
import { entriesAt, itemsAt, stringAt } from '../../server/formats/tree';
import { readYaml } from '../../server/formats/yaml';
import { Positions } from '../../server/formats/positions';

test.each([
  ['JSON', readJson, '{ /* c */ "a": { "b": [{ "key": "1.10" },] } }'],
  ['TOML with headers', readToml, '[[a.b]]\n"key" = \'1.10\''],
  ['TOML with dotted keys', readToml, 'a.b = [{ key = """1.10""" }]'],
  ['YAML', readYaml, 'a:\n  b:\n    - "key": 1.10'],
  ['YAML with a no-break space', readYaml, 'a:\n  b:\n    - key:\u00a01.10'],
])('%s gives the same tree, with ranges inside the quotes', (_, read, text) => {
  const [{ keyRange, node }] = entriesAt(itemsAt(read(text).root, 'a', 'b')[0]);
  expect([
    text.slice(keyRange.start, keyRange.end),
    text.slice(node.start, node.end),
    stringAt(node),
  ]).toEqual(['key', '1.10', '1.10']);
});

test.each([
  ['JSON', readJson, '{\n"a": 1\n"b": 2 }'],
  ['TOML', readToml, '[a]\nb = 1\nc = = 2'],
  ['TOML at the end', readToml, '[a]\nb = 1\nc = { d = }\n'],
  ['YAML', readYaml, 'a: 1\nb: 2\nc: d: e'],
])('a fault in %s has its line', (_, read, text) => {
  const { offset } = read(text).fault!;
  expect(new Positions(text).spanOf({ start: offset, end: offset }).line).toBe(3);
});
