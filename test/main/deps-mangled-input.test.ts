// Every reader meets every case's files cut short and mangled, as while they are typed.
import path from 'node:path';
import { expect, test } from 'vitest';
import { archivesIn } from '../support/archive';
import { depsProject } from '../support/deps-project';

const ROUNDS = 3;
const SPLINTERS = [
  '"',
  "'",
  '`',
  '{',
  '}',
  '[',
  ']',
  '(',
  '\\',
  '\n',
  '\r',
  '\0',
  ':',
  '@',
  '<',
  '${',
  'null',
  '__proto__',
  '\ud800',
];

/** The same numbers in every run, from a linear congruential generator. */
function randomFrom(seed: number) {
  return (limit: number) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * limit);
}

function mangle(text: string, random: (limit: number) => number) {
  const at = random(text.length);
  const tails = [
    '',
    text.slice(at + 1 + random(20)),
    SPLINTERS[random(SPLINTERS.length)] + text.slice(at),
    text.slice(random(text.length)),
  ];
  return text.slice(0, at) + tails[random(tails.length)];
}

test.each(archivesIn(path.join(import.meta.dirname, '../cases/deps')))(
  'no reader fails on $name, mangled',
  async (archive) => {
    const files = Object.entries(archive.filesUnder('')).map(([name, text]) => [
      name.replace(/^committed\//, ''),
      text,
    ]);
    const project = await depsProject({});
    const random = randomFrom(20240229);
    for (let round = 0; round < ROUNDS; round += 1) {
      const mangled = files
        .filter(([name]) => name !== 'probative.json')
        .map(([name, text]) => [name, random(3) > 0 ? mangle(text, random) : text]);
      project.write(Object.fromEntries(mangled));
      // Offline, since a mangled address could lead anywhere.
      const findings = await project.checker({ offline: true }).checkFiles(['.'], { skipsCompilers: true });
      expect(findings.filter(({ message }) => message.startsWith('This text was not checked'))).toEqual([]);
      expect(
        findings.filter(({ line, column, endLine }) => !(line >= 1 && column >= 1 && endLine >= line)),
      ).toEqual([]);
    }
  },
);
