import { nodeRunner, startsBinary } from './probed';

export const ava = nodeRunner('AVA', 'ava', {
  matches: (argv) => startsBinary(argv, /^ava$/) && !/^(debug|reset-cache)$/.test(argv[1] ?? ''),
  watches: (argv) => argv.includes('--watch') || argv.includes('-w'),
  repeatable: (argv) => argv.filter((arg) => !/^(-u|--update-snapshots|-w|--watch)$/.test(arg)),
});
