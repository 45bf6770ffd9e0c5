import { withoutFlags } from '../../../shell/flags';
import { nodeRunner, startsBinary } from './probed';

export const playwright = nodeRunner('Playwright Test', 'playwright', {
  matches: (argv) => startsBinary(argv, /^playwright$/) && argv.includes('test') && !argv.includes('--list'),
  repeatable: (argv) => withoutFlags(argv, /^(-u|--update-snapshots|--ui|--debug|--last-failed)$/),
});
