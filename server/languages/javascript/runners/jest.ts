import { nodeRunner, RELOADED_MODULES, startsBinary } from './probed';

export const jest = nodeRunner('Jest', 'jest', {
  matches: (argv) =>
    startsBinary(argv, /^jest$/) || (startsBinary(argv, /^react-scripts$/) && argv[1] === 'test'),
  watches: (argv, env) =>
    argv.some((arg) => /^--watch(All)?(=true)?$/.test(arg)) ||
    (startsBinary(argv, /^react-scripts$/) && !env.CI && !argv.includes('--watchAll=false')),
  repeatable: (argv) => argv.filter((arg) => !/^(-u|--update-?[sS]napshot|--watch(All)?(=true)?)$/.test(arg)),
  roughLinesIn: /\.[cm]?tsx?$/,
  selectsFiles: true,
  reloads: { ...RELOADED_MODULES, typedFiles: /\.[cm]?tsx?$/ },
});
