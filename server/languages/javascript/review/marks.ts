import type { Mark, MarkRules } from '../../../questions/coverage/tool';
import { requireProbe } from './load-probe';

/** Code that is sent to a browser has no `process`. */
const call = ({ id, source }: Mark): string =>
  `void ${/\.[cm]?tsx?$/.test(source.file) ? '(globalThis as any)' : 'globalThis'}.process?.probativeReach?.(${id})`;

export const marks: MarkRules = {
  statement: (mark) => `${call(mark)};`,
  expression: (mark) => [`(${call(mark)}, `, ')'],
  loadProbe(run, folder) {
    run.env.PROBATIVE_COVERAGE = folder;
    requireProbe(run, 'reach.cjs');
  },
};
