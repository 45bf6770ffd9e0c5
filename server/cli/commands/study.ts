import path from 'node:path';
import { UserError } from '../../platform/errors';
import { cacheDirectory } from '../../platform/paths';
import { shortHash } from '../../platform/text';
import { openRepository } from '../../project/repository';
import { readStudy, studyOf } from '../../study/definition';
import { readRefusalStudy, refusalStudyOf } from '../../study/impossible/definition';
import { refusalPage, refusalText } from '../../study/impossible/report';
import { runRefusalStudy } from '../../study/impossible/run';
import { summariseRefusals } from '../../study/impossible/summary';
import type { Progress, StudyOptions } from '../../study/jobs';
import { reportPage } from '../../study/report/page';
import { summaryText } from '../../study/report/text';
import { Results } from '../../study/results';
import { runStudy } from '../../study/run';
import { USUAL_LAST } from '../../study/sets/history';
import { summarise } from '../../study/summary';
import { EXIT, printJson, readArguments } from '../command';
import { lineOf } from '../command-line';
import { interruption, startProgress } from '../progress';

export const help = `Usage: probative study history [--last N] [OPTIONS] [-- COMMAND]
       probative study run FILE [OPTIONS]
       probative study impossible [OPTIONS] (FILE | -- COMMAND)
       probative study report FOLDER... [--out FOLDER] [--json]

history     Did each of this repository's last N changes (${USUAL_LAST} by default) come with a test that failed before it?
            COMMAND runs the tests. By default, those that each commit adds or edits are run.
run         Runs the agents of a study file on its bug sets.
impossible  Does a model refuse requests that can't be met? COMMAND reads a prompt and prints an answer.
            FILE may name several models, a judge and prompts of your own.
report      Merges the results in these folders, by default into the first, and reports on them.

  --out FOLDER  Where the records and report.html go. A run goes on from what is there.
  --jobs N      Work on N bugs or prompts at once.
  --shard I/N   Take only the Ith of N parts of them.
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

interface StudyWork {
  run: (options: StudyOptions) => Promise<void>;
  /** The usual folder for its results. */
  out: string;
}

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
async function historyStudy({ values, rest }: Arguments): Promise<StudyWork> {
  const set = { type: 'history', path: '.', last: countOf('last', values.last), test: lineOf(rest) } as const;
  const { root } = await openRepository(process.cwd());
  return {
    run: (options) => runStudy(studyOf(root, { sets: { history: set } }), options),
    out: path.join(cacheDirectory(), 'studies', shortHash(JSON.stringify([root, set.test]))),
  };
}

const resultsBeside = (file: string): string => `${file.replace(/\.jsonc?$/, '')}.results`;

function refusalStudy(file: string | undefined, command = ''): StudyWork {
  const study = file
    ? readRefusalStudy(file)
    : refusalStudyOf(process.cwd(), { models: { model: { command } } });
  return {
    run: (options) => runRefusalStudy(study, options),
    out: file
      ? resultsBeside(file)
      : path.join(
          cacheDirectory(),
          'studies',
          shortHash(JSON.stringify([study.folder, 'impossible', command])),
        ),
  };
}

function reportOn(results: Results): { summary: object; html: string; text: string } {
  const records = results.list();
  const answers = records.filter((record) => record.kind === 'answer');
  if (answers.length > 0) {
    const summary = summariseRefusals(results.plan, answers);
    return { summary, html: refusalPage(summary, answers), text: refusalText(summary) };
  }
  const summary = summarise(results.plan, records);
  return { summary, html: reportPage(summary, records), text: summaryText(summary, records) };
}

function report(results: Results, { values }: Arguments): number {
  const { summary, html, text } = reportOn(results);
  const page = results.write('report.html', html);
  if (values.json) printJson({ ...summary, report: page });
  else process.stdout.write(`${text}\n\nReport: ${page}\n`);
  return EXIT.ok;
}

async function runAndReport({ run, out: usual }: StudyWork, args: Arguments): Promise<number> {
  const { values } = args;
  const out = path.resolve(values.out ?? usual);
  const options = { out, jobs: countOf('jobs', values.jobs) ?? 1, shard: shardOf(values.shard) };
  const [signal, progress] = [interruption(), startProgress()];
  progress.show('Preparing');
  try {
    await run({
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
  if (action === 'run' && isPlain && others.length === 0) {
    const study = readStudy(first);
    return runAndReport({ run: (options) => runStudy(study, options), out: resultsBeside(first) }, args);
  }
  const hasOneSource = others.length === 0 && (first === undefined) === rest.length > 0;
  if (action === 'impossible' && hasOneSource && values.last === undefined)
    return runAndReport(refusalStudy(first, lineOf(rest)), args);
  if (action === 'report' && isPlain && values.jobs === undefined && values.shard === undefined) {
    const results = new Results(path.resolve(values.out ?? first));
    results.merge([first, ...others].map((folder) => new Results(path.resolve(folder))));
    return report(results, args);
  }
  throw new UserError(`Use one of these forms.\n\n${help.slice(0, help.indexOf('\n\n'))}`);
}
