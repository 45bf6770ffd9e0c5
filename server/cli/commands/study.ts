import path from 'node:path';
import { UserError } from '../../platform/errors';
import { cacheDirectory } from '../../platform/paths';
import { shortHash } from '../../platform/text';
import { openRepository } from '../../project/repository';
import { readStudy, studyOf, type Study } from '../../study/definition';
import { reportPage } from '../../study/report/page';
import { summaryText } from '../../study/report/text';
import { Results } from '../../study/results';
import { runStudy, type Progress, type StudyOptions } from '../../study/run';
import { USUAL_LAST } from '../../study/sets/history';
import { summarise } from '../../study/summary';
import { EXIT, printJson, readArguments } from '../command';
import { lineOf } from '../command-line';
import { interruption, startProgress } from '../progress';

export const help = `Usage: probative study history [--last N] [OPTIONS] [-- COMMAND]
       probative study run FILE [OPTIONS]
       probative study report FOLDER... [--out FOLDER] [--json]

history  Did each of this repository's last N fixes (${USUAL_LAST} by default) come with a test that failed before it?
         COMMAND runs the tests. By default, those that each commit adds or edits are run.
run      Runs the agents of a study file on its bug sets.
report   Merges the results in these folders, by default into the first, and reports on them.

  --out FOLDER  Where the records and report.html go. A run goes on from what is there.
  --jobs N      Work on N bugs at once.
  --shard I/N   Take only the Ith of N parts of the bugs.
  --json        Print the summary as one JSON object.

Exits with 0 when it has run, whatever it found; 3 when interrupted; 2 for wrong usage or input.`;

const OPTIONS = {
  last: { type: 'string' },
  out: { type: 'string' },
  jobs: { type: 'string' },
  shard: { type: 'string' },
  json: { type: 'boolean' },
} as const;

type Arguments = ReturnType<typeof readArguments<typeof OPTIONS>>;

function countOf(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new UserError(`--${flag} takes a whole number above 0, not "${text}".`);
}

function shardOf(text = '1/1'): StudyOptions['shard'] {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new UserError(`--shard takes I/N with I from 1 to N, such as 2/8, not "${text}".`);
}

function progressText({ done, total, secondsLeft }: Progress): string {
  if (!secondsLeft) return `${done} of ${total} done`;
  const minutes = Math.round(secondsLeft / 60);
  const left =
    minutes >= 120
      ? `${Math.round(minutes / 60)} h`
      : minutes >= 2
        ? `${minutes} min`
        : `${Math.ceil(secondsLeft)} s`;
  return `${done} of ${total} done, about ${left} left`;
}

/** By default the results lie outside the repository, which stays untouched. */
async function historyStudy({ values, rest }: Arguments): Promise<{ study: Study; out: string }> {
  const set = { type: 'history', path: '.', last: countOf('last', values.last), test: lineOf(rest) } as const;
  const { root } = await openRepository(process.cwd());
  return {
    study: studyOf(root, { sets: { history: set } }),
    out: path.join(cacheDirectory(), 'studies', shortHash(JSON.stringify([root, set.test]))),
  };
}

function report(results: Results, { values }: Arguments): number {
  const records = results.list();
  const summary = summarise(results.plan, records);
  const page = results.write('report.html', reportPage(summary, records));
  if (values.json) printJson({ ...summary, report: page });
  else process.stdout.write(`${summaryText(summary, records)}\n\nReport: ${page}\n`);
  return EXIT.ok;
}

async function runAndReport(
  { study, out: usual }: { study: Study; out: string },
  args: Arguments,
): Promise<number> {
  const { values } = args;
  const out = path.resolve(values.out ?? usual);
  const options = { out, jobs: countOf('jobs', values.jobs) ?? 1, shard: shardOf(values.shard) };
  const [signal, progress] = [interruption(), startProgress()];
  progress.show('Listing the bugs');
  try {
    await runStudy(study, {
      ...options,
      signal,
      onProgress: (now) => progress.show(progressText(now)),
    }).finally(() => progress.end());
  } catch (error) {
    if (!signal.aborted) throw error;
    process.stderr.write('Interrupted. What was finished is kept: run the same command to go on.\n');
    return EXIT.undecided;
  }
  return report(new Results(out), args);
}

export async function run(words: string[]): Promise<number> {
  const args = readArguments(words, OPTIONS);
  const { values, rest } = args;
  const [action, first, ...others] = args.positionals;
  if (action === 'history' && first === undefined) return runAndReport(await historyStudy(args), args);

  const isPlain = first !== undefined && values.last === undefined && rest.length === 0;
  if (action === 'run' && isPlain && others.length === 0)
    return runAndReport({ study: readStudy(first), out: `${first.replace(/\.jsonc?$/, '')}.results` }, args);
  if (action === 'report' && isPlain && values.jobs === undefined && values.shard === undefined) {
    const results = new Results(path.resolve(values.out ?? first));
    results.merge([first, ...others].map((folder) => new Results(path.resolve(folder))));
    return report(results, args);
  }
  throw new UserError(`Use one of these forms.\n\n${help.slice(0, help.indexOf('\n\n'))}`);
}
