import { nodeRunner, RELOADED_MODULE, startsBinary } from './probed';

export const vitest = nodeRunner('Vitest', 'vitest', {
  matches: (argv) => startsBinary(argv, /^vitest$/) && !/^(bench|init|list)$/.test(argv[1] ?? ''),
  repeatable: (argv) =>
    argv
      .filter((arg) => !/^(-u|--update(=.*)?|-w|--watch(=true)?|--ui|--open)$/.test(arg))
      .map((arg, at) => (at === 1 && /^(watch|dev)$/.test(arg) ? 'run' : arg)),
  selectsFiles: true,
  reloads: RELOADED_MODULE,
});
