import { expect, test } from 'vitest';
import { parseShell, type SimpleCommand, type ShellStatement } from '../../server/shell/parse';

const commandsIn = (statements: ShellStatement[]): SimpleCommand[] =>
  statements.flatMap((statement) =>
    statement.type === 'command' ? [statement] : commandsIn(statement.body),
  );

const read = async (text: string) =>
  commandsIn((await parseShell(text)).statements).map((command) => [
    ...command.words.map((word) => word.value),
    command.next,
  ]);

test('lists and pipelines come out flat, with quotes removed', async () => {
  expect(
    await read(`cd "a b" && A=1 npm test -- -t 'x y' 2>&1 | tail -n 3; echo "a"b\\ c || true &`),
  ).toEqual([
    ['cd', 'a b', '&&'],
    ['npm', 'test', '--', '-t', 'x y', '|'],
    ['tail', '-n', '3', ';'],
    ['echo', 'ab c', '||'],
    ['true', '&'],
  ]);
});

test('a redirect belongs to the last command of its list', async () => {
  const [first, second] = commandsIn((await parseShell('a && b > out.log c')).statements);
  expect(first.redirects).toEqual([]);
  expect(second.redirects.map((redirect) => redirect.text)).toEqual(['> out.log']);
  expect(second.words.map((word) => word.value)).toEqual(['b', 'c']);
});

test('a here-document keeps its body and gives up the rest of its line', async () => {
  const [python, tail] = commandsIn((await parseShell("python - <<'EOF' | tail\nprint(1)\nEOF")).statements);
  expect(python.redirects[0].text).toBe("<<'EOF'\nprint(1)\nEOF");
  expect([python.next, tail.words[0].value]).toEqual(['|', 'tail']);
});

test('commands inside loops and subshells are found, and words know their place', async () => {
  const text = 'for i in 1 2; do (npm install é $NAME); done';
  const [{ words }] = commandsIn((await parseShell(text)).statements);
  expect(words.map((word) => [text.slice(word.start, word.start + word.text.length), word.literal])).toEqual([
    ['npm', true],
    ['install', true],
    ['é', true],
    ['$NAME', false],
  ]);
});
