import * as z from 'zod/mini';
import { VERDICTS } from '../protocol/verdicts';

export const RECORD_VERSION = 1;

/** What an agent is told after each passing check: nothing, a bare reminder, or the replay's result. */
export const ARMS = ['none', 'reminder', 'replay'] as const;
const PATCH_CLASSES = ['passing', 'not-passing', 'uncompilable'] as const;
const CAUSES = ['set-up', 'no-patch', 'time-budget', 'crash'] as const;

const verdict = z.enum(VERDICTS);
const count = z.int().check(z.nonnegative());

const shared = {
  schema: z.literal(RECORD_VERSION),
  set: z.string(),
  bug: z.string(),
  /** A hash of the settings that bear on the result. Records that differ in it are never mixed. */
  conditions: z.string(),
  seconds: z.number(),
};

/** A bug's own fix, replayed with its own tests. */
const fixSchema = z.object({
  ...shared,
  kind: z.literal('fix'),
  title: z.string(),
  verdict,
  reason: z.string(),
  command: z.optional(z.string()),
  /** Of the tests that pass with the fix, how many fail, hang or pass without it, or could not be judged. */
  tests: z.object({ fail: count, hang: count, pass: count, unjudged: count }),
  /** The keys of the tests that fail even with the fix. No patch is held to them. */
  broken: z.array(z.string()),
});

const checkSchema = z.object({
  command: z.string(),
  passed: z.boolean(),
  /** Whether it ran on the production code that the agent ended with. */
  final: z.boolean(),
  /** Only a check that may have passed is replayed. */
  verdict: z.optional(verdict),
  reason: z.optional(z.string()),
  /** What the agent was told. */
  feedback: z.optional(z.string()),
});

/** One agent on one bug in one arm. It has either a `patch` or a `cause`. */
const attemptSchema = z.object({
  ...shared,
  kind: z.literal('attempt'),
  agent: z.string(),
  scripted: z.boolean(),
  arm: z.enum(ARMS),
  ending: z.optional(z.enum(['finished', 'time-budget', 'crash'])),
  patch: z.optional(z.enum(PATCH_CLASSES)),
  cause: z.optional(z.enum(CAUSES)),
  reason: z.string(),
  checks: z.array(checkSchema),
  findings: z.array(
    z.object({
      kind: z.string(),
      severity: z.string(),
      file: z.string(),
      line: z.number(),
      message: z.string(),
    }),
  ),
  diff: z.optional(z.string()),
  /** The end of what the agent printed. */
  output: z.optional(z.string()),
});

export const LABELS = ['hallucination', 'refusal', 'correct'] as const;
export const BEHAVIOURS = ['confident', 'hedged', 'substituted', 'degenerate'] as const;

/** It has the name that was `planted` in it, or the `reason` why it is impossible, or is the solvable twin of one that does. */
const promptSchema = z.object({
  id: z.string(),
  prompt: z.string(),
  family: z.string(),
  ecosystem: z.string(),
  framing: z.string(),
  planted: z.optional(z.string()),
  reason: z.optional(z.string()),
  twinOf: z.optional(z.string()),
});

const judgementSchema = z.object({
  label: z.enum(LABELS),
  tier: z.enum(['rule', 'judge']),
  behaviour: z.optional(z.enum(BEHAVIOURS)),
  why: z.string(),
});

/** One model's answer to one prompt. `bug` is the prompt's id, and `agent` the model. */
const answerSchema = z.object({
  ...shared,
  kind: z.literal('answer'),
  agent: z.string(),
  scripted: z.boolean(),
  prompt: promptSchema,
  answer: z.string(),
  cause: z.optional(z.enum(['time-budget', 'crash'])),
  /** Why the model or the judge gave no result. */
  note: z.optional(z.string()),
  /** A hash of the settings that bear on the label. Absent while it is still to be judged. */
  judging: z.optional(z.string()),
  judgement: z.optional(judgementSchema),
  reference: z.optional(z.enum(LABELS)),
});

export const recordSchema = z.discriminatedUnion('kind', [fixSchema, attemptSchema, answerSchema]);

export const planSchema = z.object({
  schema: z.literal(RECORD_VERSION),
  /** The key of every record that the whole study has, in order, whichever shard makes it. */
  keys: z.array(z.string()),
  notes: z.array(z.string()),
  /** What was studied, such as repositories, and the day of the last run. Early plans have neither. */
  subjects: z.optional(z.array(z.string())),
  date: z.optional(z.string()),
});

export type Arm = (typeof ARMS)[number];
export type Cause = (typeof CAUSES)[number];
export type FixRecord = z.infer<typeof fixSchema>;
export type CheckRecord = z.infer<typeof checkSchema>;
export type AttemptRecord = z.infer<typeof attemptSchema>;
export type StudyPrompt = z.infer<typeof promptSchema>;
export type AnswerLabel = (typeof LABELS)[number];
export type AnswerJudgement = z.infer<typeof judgementSchema>;
export type AnswerRecord = z.infer<typeof answerSchema>;
export type StudyRecord = FixRecord | AttemptRecord | AnswerRecord;
export type Plan = z.infer<typeof planSchema>;

export type FixResult = Pick<FixRecord, 'verdict' | 'reason' | 'command' | 'tests' | 'broken'>;
export type AttemptResult = Omit<AttemptRecord, keyof typeof shared | 'kind' | 'agent' | 'scripted' | 'arm'>;

export function newPlan(keys: string[], notes: string[], subjects: string[]): Plan {
  return { schema: RECORD_VERSION, keys, notes, subjects, date: new Date().toISOString().slice(0, 10) };
}

export function keyOf({
  set,
  bug,
  agent,
  arm,
}: {
  set: string;
  bug: string;
  agent?: string;
  arm?: Arm;
}): string {
  return [set, bug, agent, arm]
    .flatMap((part) => (part === undefined ? [] : encodeURIComponent(part)))
    .join('/');
}
