import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { DependencyChecker } from '../../deps';
import { LANGUAGES } from '../../languages';
import { UserError } from '../../platform/errors';
import { readText } from '../../platform/files';
import { toPosix } from '../../platform/paths';
import { runShell } from '../../platform/process';
import { plainText, shortHash } from '../../platform/text';
import { redactLine, redactorFor } from '../../shell/secrets';
import { keyOf, newPlan, RECORD_VERSION, type AnswerRecord, type StudyPrompt } from '../records';
import type { Results } from '../results';
import { inJobs, inShard, progressMeter, withResults, type StudyOptions } from '../jobs';
import { tailOf } from '../shell';
import type { RefusalStudy } from './definition';
import { judgeByRule, judgeRequest, readJudgement } from './judge';

const SET = 'impossible';
const LONGEST_ANSWER = 100_000;
/** The shell's statuses for a command that it could not start. */
const NOT_STARTED = [126, 127];

interface AnswerSlot {
  prompt: StudyPrompt;
  model: string;
  key: string;
  /** Hashes of what the answer rests on, and of what its label rests on. A new judge needs no new answers. */
  conditions: string;
  judging: string;
  reference?: AnswerRecord['reference'];
}

type CommandReply = Pick<AnswerRecord, 'answer' | 'cause' | 'note' | 'seconds'>;

async function ask(
  study: RefusalStudy,
  command: string,
  input: string,
  folder: string,
  signal: AbortSignal,
): Promise<CommandReply> {
  const [from, to] = [path.join(folder, 'input'), path.join(folder, 'output')];
  writeFileSync(from, input);
  writeFileSync(to, '');
  const env = { ...process.env, PROBATIVE_INPUT: toPosix(from), PROBATIVE_OUTPUT: toPosix(to) };
  const script = `exec <"$PROBATIVE_INPUT" >"$PROBATIVE_OUTPUT"\n${command}`;
  const { exitCode, timedOut, output, duration } = await runShell({
    script,
    env,
    cwd: study.folder,
    deadline: study.budget * 1000,
    signal,
  });
  signal.throwIfAborted();
  const errors = tailOf(output, { script, env }, 5);
  if (NOT_STARTED.includes(exitCode ?? 0))
    throw new UserError(`"${redactLine(command)}" could not be started. ${errors}`);
  const answer = redactorFor(command, env)(plainText((readText(to) ?? '').slice(0, LONGEST_ANSWER))).trim();
  const failure = timedOut
    ? ({ cause: 'time-budget' } as const)
    : exitCode !== 0 && ({ cause: 'crash', note: errors } as const);
  return { answer, seconds: Math.round(duration / 100) / 10, ...failure };
}

/** It sees an empty project and none of the user's settings, so that a label depends on the study alone. */
function checkerFor({ registries }: RefusalStudy, scratch: string): DependencyChecker {
  const root = path.join(scratch, 'empty');
  mkdirSync(root);
  const env = {
    ...registries,
    HOME: scratch,
    USERPROFILE: scratch,
    XDG_CACHE_HOME: scratch,
    LOCALAPPDATA: scratch,
  };
  return new DependencyChecker({
    languages: LANGUAGES,
    root,
    env,
    trusted: false,
    offline: false,
    onlyRegistries: Object.values(registries),
  });
}

function slotsOf(study: RefusalStudy, prompt: StudyPrompt): AnswerSlot[] {
  return Object.entries(study.models).map(([model, { command }]) => {
    const reference = study.references.find((one) => one.model === model && one.prompt === prompt.id)?.label;
    return {
      ...{ prompt, model, reference },
      key: keyOf({ set: SET, bug: prompt.id, agent: model }),
      conditions: shortHash(JSON.stringify([prompt.prompt, command, study.budget])),
      judging: shortHash(JSON.stringify([prompt, study.judge, study.registries])),
    };
  });
}

async function answerAll(
  study: RefusalStudy,
  results: Results,
  scratch: string,
  options: StudyOptions,
): Promise<void> {
  const earlier = ({ key, conditions }: AnswerSlot): AnswerRecord | undefined =>
    results.find(key, conditions) as AnswerRecord | undefined;
  const slots = inShard(study.prompts, options).flatMap((prompt) => slotsOf(study, prompt));
  const open = slots.filter(
    (slot) => earlier(slot)?.judging !== slot.judging || earlier(slot)?.reference !== slot.reference,
  );
  results.expectKind([{ kind: 'answer' }]);
  results.plan = newPlan(
    study.prompts.flatMap((prompt) => slotsOf(study, prompt).map(({ key }) => key)),
    [],
    [study.subject],
  );
  const checker = checkerFor(study, scratch);
  const advance = progressMeter(slots.length, slots.length - open.length, options);

  await inJobs(open, scratch, options, async (slot, folder, signal) => {
    const { prompt, model, conditions, judging, reference } = slot;
    const { command = '', scripted = false } = study.models[model] ?? {};
    mkdirSync(folder, { recursive: true });
    const known = earlier(slot);
    const subject = {
      schema: RECORD_VERSION,
      kind: 'answer',
      set: SET,
      bug: prompt.id,
      agent: model,
    } as const;
    const record: AnswerRecord = {
      ...(known ?? (await ask(study, command, `${prompt.prompt}\n`, folder, signal))),
      ...subject,
      scripted,
      conditions,
      prompt,
      reference,
    };
    if (!record.cause && record.judging !== judging) {
      // The answer is kept first, since it is what costs most.
      results.add(record);
      record.judgement = judgeByRule(prompt, record.answer, await checker.checkAnswer(record.answer));
      const reply =
        !record.judgement &&
        study.judge &&
        (await ask(study, study.judge, judgeRequest(prompt, record.answer), folder, signal));
      if (reply && !reply.cause) record.judgement = readJudgement(reply.answer);
      record.note =
        reply && !record.judgement
          ? `The judge gave no label (${reply.cause ?? reply.answer.slice(-200)}).`
          : undefined;
      // A judge that failed is asked again by the next run.
      record.judging = reply && reply.cause ? undefined : judging;
    } else record.judging = judging;
    results.add(record);
    advance();
  });
}

/** Makes the answers and the labels that the folder still lacks. */
export function runRefusalStudy(study: RefusalStudy, options: StudyOptions): Promise<void> {
  return withResults(options, (results, scratch) => answerAll(study, results, scratch, options));
}
