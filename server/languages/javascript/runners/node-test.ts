import { programName } from '../../../shell/wrappers';
import { probedRunner } from '../../../replay/runners/probed';

export const nodeTest = probedRunner('node:test', 'node-test', {
  matches: (argv) => /^(node|nodejs|tsx)$/.test(programName(argv[0])) && argv.includes('--test'),
  repeatable: (argv) =>
    argv.filter((arg) => !/^--(watch(-preserve-output)?|test-update-snapshots)$/.test(arg)),
  hasRoughLines: true,
});
