import { withoutFlags } from '../../../shell/flags';
import { programName } from '../../../shell/wrappers';
import { nodeRunner } from './probed';

export const nodeTest = nodeRunner('node:test', 'node-test', {
  matches: (argv) => /^(node|nodejs|tsx)$/.test(programName(argv[0])) && argv.includes('--test'),
  watches: (argv) => argv.includes('--watch'),
  repeatable: (argv) =>
    withoutFlags(argv, /^--(watch(-preserve-output)?|test-update-snapshots)$/, /^--test-rerun-failures$/),
  roughLinesIn: /./,
  selectsFiles: true,
});
