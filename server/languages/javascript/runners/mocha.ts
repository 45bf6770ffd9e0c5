import { probedRunner, startsBinary } from '../../../replay/runners/probed';

export const mocha = probedRunner('Mocha', 'mocha', {
  matches: (argv) => startsBinary(argv, /^(_|ts-)?mocha$/) && argv[1] !== 'init',
  repeatable: (argv) => argv.filter((arg) => !/^(-w|--watch|--update|--update-snapshots?)$/.test(arg)),
  sharesProcess: true,
});
