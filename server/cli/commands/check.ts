import { realpathSync } from 'node:fs';
import { digestOf, namesOfRow } from '../../checks/digest';
import { runGate, type GateReport } from '../../checks/gate';
import { assessmentMarkdown } from '../../checks/markdown';
import { OUTCOME_LABELS, quoted } from '../../checks/sentences';
import { UserError } from '../../platform/errors';
import { plainLine, plainText } from '../../platform/text';
import { normalAddress } from '../../project/access';
import { FAIL_LEVELS } from '../../project/config';
import { openRepository } from '../../project/repository';
import { countParts, type ShownReport } from '../../protocol/account';
import { EXIT, printJson, readArguments } from '../command';
import { lineOf } from '../command-line';
import { printForGitHub } from '../github';
import { formatFindings } from '../print-findings';
import { replayJson } from '../print-replay';
import { interruption, startProgress } from '../progress';
import { printSarif } from '../sarif';

export const help = `Usage: probative check [--base REF] [--refactor] [--fail-on LEVEL] [--search] [--offline]
                       [--access ADDRESS]... [--json | --sarif | --markdown | --github] [-- COMMAND]

Gates a change. It replays the project's tests on the code from before the change, reviews the change, and
checks the dependencies on its lines. A COMMAND is replayed in place of the project's own.

  --base REF        Where the change began. By default the merge base with the target or main branch.
  --refactor        The change keeps behaviour, so regression guards are enough.
  --fail-on LEVEL   "error" (the default), "warning" to fail on those too, or "never" for advice only.
  --search          Search longer for inputs and wrong versions that no test notices, even without isolation.
  --offline         Ask no registry.
  --access ADDRESS  Let the tests use this service in this call. Old and altered code will use it too.
  --json            Print one JSON object.
  --sarif           Print the findings as a SARIF 2.1.0 log.
  --markdown        Print a summary for a pull request.
  --github          Also write annotations and the job's summary, in GitHub Actions.

Exits with 0 when the change is backed or needs no test, and has no error finding; 3 when that
could not be decided; 2 for wrong usage; else 1.`;

const OPTIONS = {
  base: { type: 'string' },
  refactor: { type: 'boolean' },
  'fail-on': { type: 'string' },
  search: { type: 'boolean' },
  offline: { type: 'boolean' },
  access: { type: 'string', multiple: true },
  json: { type: 'boolean' },
  sarif: { type: 'boolean' },
  markdown: { type: 'boolean' },
  github: { type: 'boolean' },
} as const;

const STATUSES = { passed: EXIT.ok, failed: EXIT.refused, undecided: EXIT.undecided };

const conclusionOf = ({ outcome, summary }: GateReport): string =>
  `${OUTCOME_LABELS[outcome]}: ${plainText(summary)}\n`;

/** The main replay, with what the account says of the tests of all of them. */
function shownReplay({ replay, account }: GateReport): ShownReport | undefined {
  return replay && { ...replay, tests: account.tests.filter(({ checkId }) => checkId) };
}

/** The answer comes first, then the findings, the tests, and what was run. */
function formatGate(report: GateReport): string {
  const { account, replay } = report;
  const { claim, findings, omission, tests, otherTests } = digestOf(report);
  const blocks = [
    [conclusionOf(report).trimEnd(), claim],
    [
      ...formatFindings(findings),
      omission,
      ...account.waived
        .map(
          ({ file, line, kind, waiver }) =>
            `${file}:${line}: waived by ${waiver.source}: ${waiver.reason} [${kind}]`,
        )
        .map((line) => plainLine(line)),
    ],
    [
      ...tests.map((row) => plainLine(`${row.label}: ${namesOfRow(row.tests, quoted)}. ${row.why}`)),
      otherTests,
    ],
    [
      replay && `Check: ${replay.replayed}`,
      `Compared with: ${account.base.label}. ${account.base.why}`,
      ...(replay?.refused ?? []).map((address) => `No access: ${address}`),
      ...(replay?.notes ?? []).map((note) => `Note: ${note}`),
    ].map((line) => line && plainLine(line)),
  ];
  const paragraphs = blocks.map((lines) => lines.filter(Boolean).join('\n'));
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

function gateJson(report: GateReport): object {
  const { outcome, summary, guessedFrom, account } = report;
  const { state, base, findings, waived, refactor, untested, refused } = account;
  const shown = shownReplay(report);
  const replayed = shown
    ? replayJson(shown)
    : {
        verdict: 'no-tests',
        reason: summary,
        base: base.commit,
        baseReason: base.why,
        tests: [],
        refusedAddresses: [],
      };
  const hunks = shown?.examination && account.hunks.map(({ checkId, ...hunk }) => hunk);
  return {
    outcome,
    summary,
    state,
    ...replayed,
    guessedFrom,
    counts: countParts(account.parts),
    parts: account.parts,
    hunks,
    examination: shown?.examination?.budget,
    search: shown?.examination?.search,
    findings,
    waived,
    refactor,
    untested,
    refused,
  };
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals, rest } = readArguments(args, OPTIONS);
  if (positionals.length > 0)
    throw new UserError('Give a command after "--", as in: probative check -- npm test');
  if ([values.json, values.sarif, values.markdown, values.github].filter(Boolean).length > 1)
    throw new UserError('Choose one of --json, --sarif, --markdown and --github.');
  const failOn = FAIL_LEVELS.find((level) => level === values['fail-on']);
  if (values['fail-on'] !== undefined && !failOn)
    throw new UserError(`--fail-on takes one of: ${FAIL_LEVELS.join(', ')}.`);
  if (values.base === '') throw new UserError('--base is empty. Name a commit or a branch, or leave it out.');
  const cwd = realpathSync.native('.');
  const command = lineOf(rest);
  const access = values.access?.map(normalAddress);

  const progress = startProgress();
  const report = await runGate({
    repository: await openRepository(cwd),
    check: command ? { command, cwd } : undefined,
    base: values.base,
    isRefactor: values.refactor,
    failOn,
    searches: values.search,
    offline: values.offline,
    access,
    signal: interruption(),
    onProgress: (text) => progress.show(text),
  }).finally(() => progress.end());

  if (values.json) printJson(gateJson(report));
  else if (values.sarif) printSarif([...report.account.findings, ...report.account.waived]);
  else if (values.github) printForGitHub(report, formatGate(report));
  else process.stdout.write(values.markdown ? assessmentMarkdown(report) : formatGate(report));
  // These two are mostly sent to a file, and the job's log should still say why it ended as it did.
  if (values.sarif || values.markdown) process.stderr.write(conclusionOf(report));
  return report.isAdvice ? EXIT.ok : STATUSES[report.outcome];
}
