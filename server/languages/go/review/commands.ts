import path from 'node:path';
import type { TestCommandRules } from '../../../questions/commands/rules';
import { quote } from '../../../shell/words';

const COVERAGE_FLAG = /^--?cover(profile|pkg|mode)?(=|$)/;
const VALUED_COVERAGE_FLAG = /^--?cover(profile|pkg|mode)$/;

export const commands: TestCommandRules = {
  // The examination asks for a profile of its own.
  adopt({ command: { assignments, words } }) {
    const kept = words.filter(
      ({ value }, at) => !COVERAGE_FLAG.test(value) && !VALUED_COVERAGE_FLAG.test(words[at - 1]?.value ?? ''),
    );
    return [...assignments, ...kept].map(({ text }) => text).join(' ');
  },
  // By package and never by name, since any test of a package may start a suite's methods.
  narrow(line, _runner, files) {
    const packages = new Set(files.map((file) => quote(`./${path.posix.dirname(file)}`.replace(/\.$/, ''))));
    return / \.\/\.\.\.( |$)/.test(line) ? line.replace('./...', () => [...packages].join(' ')) : undefined;
  },
};
