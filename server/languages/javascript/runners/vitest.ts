import { nodeRunner, RELOADED_MODULES, startsBinary } from './probed';

export const vitest = nodeRunner('Vitest', 'vitest', {
  matches: (argv) => startsBinary(argv, /^vitest$/) && !/^(bench|init|list)$/.test(argv[1] ?? ''),
  watches: (argv, env) =>
    argv.some((arg) => /^(watch|dev|-w|--watch(=true)?)$/.test(arg)) ||
    !(env.CI || argv.some((arg) => /^(run|--run|--no-watch|--watch=false)$/.test(arg))),
  repeatable: (argv) =>
    argv
      .filter((arg) => !/^(-u|--update(=.*)?|-w|--watch(=true)?|--ui|--open)$/.test(arg))
      .map((arg, at) => (at === 1 && /^(watch|dev)$/.test(arg) ? 'run' : arg)),
  selectsFiles: true,
  reloads: RELOADED_MODULES,
});
