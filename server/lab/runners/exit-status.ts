import { commandAsTest } from '../results';
import type { Runner } from './runner';

/** Reports the whole command as one test. It has no name, since reports list the runners that tell test from test. */
export const exitStatus: Pick<Runner, 'name' | 'collect'> = {
  name: '',
  collect: ({ check }, output, end) => ({
    tests: [commandAsTest(check.line, check.script, { ...end, output })],
    loadErrors: [],
  }),
};
