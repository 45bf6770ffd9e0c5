import { assetPath, toPosix } from '../../../platform/paths';
import { addToVariable, type Mark, type MarkRules } from '../../../questions/coverage/tool';

/** Code that is sent to a browser has no `process`. */
const call = ({ id, source }: Mark): string =>
  `void ${/\.[cm]?tsx?$/.test(source.file) ? '(globalThis as any)' : 'globalThis'}.process?.probativeReach?.(${id})`;

export const marks: MarkRules = {
  statement: (mark) => `${call(mark)};`,
  expression: (mark) => [`(${call(mark)}, `, ')'],
  loadProbe(run, folder) {
    run.env.PROBATIVE_COVERAGE = folder;
    addToVariable(
      run,
      'NODE_OPTIONS',
      `--require ${JSON.stringify(toPosix(assetPath('probes', 'reach.cjs')))}`,
    );
  },
};
