import { nodeRunner, startsBinary } from './probed';

export const mocha = nodeRunner('Mocha', 'mocha', {
  matches: (argv) => startsBinary(argv, /^(_|ts-)?mocha$/) && argv[1] !== 'init',
  watches: (argv) => argv.includes('--watch') || argv.includes('-w'),
  repeatable: (argv) => argv.filter((arg) => !/^(-w|--watch|--update|--update-snapshots?)$/.test(arg)),
  sharesProcess: true,
  selectsFiles: true,
});
