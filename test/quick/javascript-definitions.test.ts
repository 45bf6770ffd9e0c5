import { expect, test } from 'vitest';
import { findTests } from '../../server/languages/javascript/replay/definitions';

const namesIn = async (text: string) =>
  (await findTests('a.test.ts', text)).map(({ titles }) => titles.join(' > '));

test.each<[string, string[]]>([
  [
    "describe('a', () => { it('b', () => {}); it.skip('c', helper); it.todo('d'); })",
    ['a > b', 'a > c', 'a > d'],
  ],
  ["test.concurrent.each([1])('row %s', check)", ['row *']],
  ["test.each`a | b`('row $a', () => {})", ['row *']],
  ["test.skipIf(isWindows)('a', macro(1))", ['a']],
  ["test.serial('a', macro, 1)", ['a']],
  ["it.effect('a', () => program)", ['a']],
  ["test('a', async (t) => { await t.test('b', () => {}); })", ['a', 'a > b']],
  ["test.describe.serial('a', () => { test('b', () => {}); })", ['a > b']],
  ["Deno.test('a', () => {})", ['a']],
])('finds the tests in %s', async (text, expected) => {
  expect(await namesIn(text)).toEqual(expected);
});

test.each([
  "const test = request(app).post('/'); test.set('Accept', 'text/html'); test.expect(200, 'ok', done);",
  "test.on('error', () => {}); test.expect(200, () => {});",
  "test.skip(isMobile, 'no room'); await test.step('log in', async () => {});",
  "context.set('user', 1); test[0].replace('a', 'b');",
])('a test that holds %s is one test', async (body) => {
  expect(await namesIn(`it('a', async (done) => { ${body} })`)).toEqual(['a']);
});

test.each([
  "test.before('start', async () => {}); test.afterEach.always('stop', () => {});",
  "function send(test) { test.set('Accept', 'text/html'); }",
  "app.get('/', () => {}); jest.mock('fs', () => ({}));",
])('no test is declared by %s', async (text) => {
  expect(await namesIn(text)).toEqual([]);
});

test.each([
  "const onUnix = isUnix ? it : it.skip;\nonUnix('a', () => {});",
  "const withUser = test.extend({ user: 1 });\nwithUser.only('a', () => {});",
  "(isUnix ? test : test.skip)('a', () => {});",
  "const onUnix = isUnix ? describe : describe.skip;\nonUnix('a', () => {});\nit('a', () => {});",
])('follows another name for the function in %s', async (text) => {
  expect(await namesIn(text)).toEqual(['a']);
});
