// A whole language in one file, which a test copies to server/languages/toy/index.ts.
// A line `use NAME` imports NAME.toy. The runner `toytest` writes a JSON list of results to $TOY_REPORT.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { problem } from '../../server/deps/reference';
import type { Language } from '../../server/languages/language';
import type { Runner } from '../../server/lab/runners/runner';

const isToy = (file: string) => file.endsWith('.toy');
const reportIn = (scratch: string) => path.join(scratch, 'toy.json');

const toytest: Runner = {
  name: 'toytest',
  matches: ([program]) => program === 'toytest',
  prepare: ({ env, scratch }) => void (env.TOY_REPORT = reportIn(scratch)),
  collect: ({ scratch }) =>
    existsSync(reportIn(scratch))
      ? { tests: JSON.parse(readFileSync(reportIn(scratch), 'utf8')), loadErrors: [] }
      : undefined,
};

export const toy: Language = {
  name: 'toy',
  owns: isToy,
  replay: async () => ({
    runners: [toytest],
    sides: { testSideReason: (file) => (file.endsWith('.proof.toy') ? 'It is a proof.' : undefined) },
  }),
  deps: {
    id: 'toy',
    title: 'the toy box',
    reads: isToy,
    fence: () => undefined,
    watches: [],
    load: async () => ({
      check: ({ text }, project) =>
        [...text.matchAll(/(?<=^use )\w+/gm)]
          .filter(([name]) => !project.isFile(`${name}.toy`))
          .map(({ 0: name, index }) =>
            problem({ start: index, end: index + name.length }, 'missing-module', name, `No ${name}.toy.`),
          ),
    }),
  },
};
