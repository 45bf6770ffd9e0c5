import { probedRunner, startsBinary } from '../../../replay/runners/probed';

export const jest = probedRunner('Jest', 'jest', {
  matches: (argv) =>
    startsBinary(argv, /^jest$/) || (startsBinary(argv, /^react-scripts$/) && argv[1] === 'test'),
  repeatable: (argv) => argv.filter((arg) => !/^(-u|--update-?[sS]napshot|--watch(All)?(=true)?)$/.test(arg)),
});
