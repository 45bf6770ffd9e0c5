import { realpathSync } from 'node:fs';
import { AccountReader } from '../../checks/account/reader';
import { currentCode } from '../../checks/code-state';
import { recordReplay } from '../../checks/gate/record';
import { apartFromUserRuns } from '../../checks/running';
import { LANGUAGES } from '../../languages';
import { Ledger } from '../../ledger/ledger';
import { UserError } from '../../platform/errors';
import { normalAddress } from '../../project/access';
import { openRepository } from '../../project/repository';
import { ObjectStore } from '../../project/store';
import { replayCheck } from '../../questions';
import { printJson, readArguments } from '../command';
import { lineOf } from '../command-line';
import { exitStatusOf, formatReplay, replayJson } from '../print-replay';
import { interruption, startProgress } from '../progress';

export const help = `Usage: probative replay [--base REF] [--gold REF] [--timeout S] [--access ADDRESS]... [--json] -- COMMAND

Runs a check on the working tree and on the code from before the change, and gives each test a verdict.
Both runs are made in an isolated copy.
It does not examine the change, as "probative check" does, so it never makes a change count as backed.
One argument after -- is a shell line; several are a program and its arguments.

  --base REF         The commit before the change. By default where an agent's task began, else HEAD if
                     production code is modified, else the parent of the last commit that changed any.
  --gold REF         A known good fix to run the same tests on.
  --timeout S        Seconds allowed for each run.
  --access ADDRESS   Let the tests use this service in this call. The old code will use it too.
  --json             Print one JSON object.

Exits with 0 for evidence, new-api or differs, 3 for flaky or inconclusive, 2 for wrong usage, else 1.`;

function millisecondsOf(seconds: string | undefined): number | undefined {
  if (seconds === undefined) return undefined;
  if (Number(seconds) > 0) return Number(seconds) * 1000;
  throw new UserError(`--timeout takes a number of seconds above 0, not "${seconds}".`);
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, {
    base: { type: 'string' },
    gold: { type: 'string' },
    timeout: { type: 'string' },
    access: { type: 'string', multiple: true },
    json: { type: 'boolean' },
  });
  const command = lineOf(rest);
  if (positionals.length > 0 || !command)
    throw new UserError('Give the check after "--", as in: probative replay -- npm test');
  const timeout = millisecondsOf(values.timeout);
  const access = values.access?.map(normalAddress);
  const repository = await openRepository(process.cwd());

  const store = new ObjectStore(repository);
  const now = await currentCode(store);
  const accounts = new AccountReader(new Ledger(repository));
  const progress = startProgress();
  const request = {
    repository,
    command,
    cwd: process.cwd(),
    snapshot: now.snapshot,
    base: values.base ?? (await accounts.inherited(store, now)).base,
    gold: values.gold,
    sides: accounts.movedByUser(now),
    timeout,
    access,
    languages: LANGUAGES,
    signal: interruption(),
    onProgress: (text: string) => progress.show(text),
  };
  const report = await apartFromUserRuns(request, (signal) =>
    replayCheck({ ...request, signal }, { wantsTest: () => true }),
  ).finally(() => progress.end());
  const asked = {
    base: values.base === undefined ? undefined : report.base,
    gold: report.gold,
    sides: request.sides,
  };
  await recordReplay(repository, now, realpathSync.native('.'), report, { asked });
  const shown = await accounts.withChangedTests(store, report);
  if (values.json) printJson(replayJson(shown));
  else process.stdout.write(formatReplay(shown));
  return exitStatusOf(report.verdict);
}
