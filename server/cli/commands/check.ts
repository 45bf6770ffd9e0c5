import { realpathSync } from 'node:fs';
import { runGate } from '../../checks/gate';
import { OUTCOME_LABELS, type GateReport } from '../../checks/gate/decision';
import { gateMarkdown } from '../../checks/gate/markdown';
import { UserError } from '../../platform/errors';
import { openRepository } from '../../project/repository';
import { EXIT, printJson, readArguments } from '../command';
import { lineOf } from '../command-line';
import { formatFindings } from '../print-findings';
import { formatReplay, replayJson } from '../print-replay';
import { interruption, startProgress } from '../progress';
import { printSarif } from '../sarif';

export const help = `Usage: probative check [--base REF] [--refactor] [--offline] [--json | --sarif | --markdown] [-- COMMAND]

Gates a change. It replays the changed tests on the code from before the change, and checks the
dependencies on the changed lines. A COMMAND is replayed in place of the tests that it would pick.

  --base REF   Where the change began. By default the merge base with the target or main branch.
  --refactor   The change keeps behaviour, so regression guards are enough.
  --offline    Ask no registry.
  --json       Print one JSON object.
  --sarif      Print the findings as a SARIF 2.1.0 log.
  --markdown   Print a summary for a pull request.

Exits with 0 when the change is backed or touches no production code, and has no error finding;
3 when the replay is flaky or inconclusive; 2 for wrong usage; else 1.`;

const OPTIONS = {
  base: { type: 'string' },
  refactor: { type: 'boolean' },
  offline: { type: 'boolean' },
  json: { type: 'boolean' },
  sarif: { type: 'boolean' },
  markdown: { type: 'boolean' },
} as const;

const STATUSES = { passed: EXIT.ok, failed: EXIT.refused, undecided: EXIT.undecided };

const conclusionOf = ({ outcome, summary }: GateReport): string => `${OUTCOME_LABELS[outcome]}: ${summary}\n`;

function formatGate(report: GateReport): string {
  const { replay, base, findings } = report;
  const replayed = replay ? formatReplay(replay) : `${'Base'.padEnd(12)}${base.label}  ${base.why}\n`;
  const found = findings.length > 0 ? [`${formatFindings(findings).join('\n')}\n`] : [];
  return [replayed, ...found, conclusionOf(report)].join('\n');
}

function gateJson({ replay, base, outcome, summary, findings }: GateReport): object {
  const replayed = replay
    ? replayJson(replay)
    : { verdict: 'no-tests', reason: summary, base: base.commit, baseReason: base.why, tests: [] };
  return { outcome, summary, ...replayed, hunks: replay?.examination?.hunks, findings };
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, OPTIONS);
  if (positionals.length > 0)
    throw new UserError('Give a command after "--", as in: probative check -- npm test');
  if ([values.json, values.sarif, values.markdown].filter(Boolean).length > 1)
    throw new UserError('Choose one of --json, --sarif and --markdown.');
  if (values.base === '') throw new UserError('--base is empty. Name a commit or a branch, or leave it out.');
  const cwd = realpathSync.native('.');
  const command = lineOf(rest);

  const progress = startProgress();
  const report = await runGate({
    repository: await openRepository(cwd),
    check: command ? { command, cwd } : undefined,
    base: values.base,
    isRefactor: values.refactor,
    offline: values.offline,
    signal: interruption(),
    onProgress: (text) => progress.show(text),
  }).finally(() => progress.end());

  if (values.json) printJson(gateJson(report));
  else if (values.sarif) printSarif(report.findings);
  else process.stdout.write(values.markdown ? gateMarkdown(report) : formatGate(report));
  // These two are mostly sent to a file, and the job's log should still say why it ended as it did.
  if (values.sarif || values.markdown) process.stderr.write(conclusionOf(report));
  return STATUSES[report.outcome];
}
