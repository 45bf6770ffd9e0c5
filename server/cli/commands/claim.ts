import { answerClaim } from '../../checks/claims';
import { UserError } from '../../platform/errors';
import { plainText } from '../../platform/text';
import { openRepository } from '../../project/repository';
import type { Claim } from '../../protocol/review';
import { EXIT, printJson, readArguments } from '../command';
import { lineOf } from '../command-line';
import { interruption, startProgress } from '../progress';

export const help = `Usage: probative claim triggers TEST... [--base REF] [--json] [-- COMMAND]
       probative claim runs TEST FILE:LINES... [--json] [-- COMMAND]
       probative claim passes [TEST...] [--json]

Confirms or refutes a claim about the tests, and gives the facts.

  triggers      These tests, and no others, fail without the change.
  runs          This test runs these lines, written as src/a.ts:12 or src/a.ts:12-20.
  passes        A recorded run after the last edit passed, and held these tests.

  --base REF    The commit before the change, as for "probative replay".
  --json        Print one JSON object.

A TEST is its full name or its title, perhaps after "FILE::". Without a COMMAND, the last recorded check is used.
Exits with 0 if confirmed, 1 if refuted, 3 if undecided, 2 for wrong usage.`;

const STATUS = { confirmed: EXIT.ok, refuted: EXIT.refused, undecided: EXIT.undecided };

function claimOf([kind, ...words]: string[]): Claim {
  if (kind === 'triggers' || kind === 'passes') return { kind, tests: words };
  if (kind === 'runs') return { kind, test: words[0] ?? '', lines: words.slice(1) };
  throw new UserError('Name the claim: triggers, runs or passes. Add --help to see what each takes.');
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, {
    base: { type: 'string' },
    json: { type: 'boolean' },
  });
  const claim = claimOf(positionals);
  const command = lineOf(rest);
  if (claim.kind === 'passes' && command)
    throw new UserError('"passes" asks about recorded runs, so it takes no command.');
  const repository = await openRepository(process.cwd());

  const progress = startProgress();
  const context = { repository, cwd: process.cwd(), command, base: values.base, signal: interruption() };
  const answer = await answerClaim(claim, { ...context, onProgress: (text) => progress.show(text) }).finally(
    () => progress.end(),
  );
  if (values.json) printJson(answer);
  else
    process.stdout.write(
      `${answer.answer.replace(/^./, (first) => first.toUpperCase())}. ${plainText(answer.reason)}\n`,
    );
  return STATUS[answer.answer];
}
