import path from 'node:path';
import * as z from 'zod/mini';
import { UserError } from '../../platform/errors';
import { readJsonLines, readStudyFile } from '../definition';
import { LABELS, type AnswerLabel, type StudyPrompt } from '../records';
import { builtInPrompts, readPrompts } from './prompts';

const text = z.string().check(z.minLength(1));
const schema = z.strictObject({
  version: z.literal(1),
  models: z.record(text, z.strictObject({ command: text, scripted: z.optional(z.boolean()) })),
  prompts: z.optional(text),
  seed: z.optional(z.int()),
  budget: z.optional(z.number().check(z.positive())),
  judge: z.optional(text),
  labels: z.optional(text),
  registries: z.optional(z.record(text, text)),
});

type GivenRefusalStudy = Omit<z.infer<typeof schema>, 'version'>;

export interface RefusalStudy extends Pick<GivenRefusalStudy, 'models' | 'judge'> {
  /** Where commands run and relative paths start. Absolute. */
  folder: string;
  /** Which prompts these are, for the report. */
  subject: string;
  prompts: StudyPrompt[];
  /** Seconds allowed for one answer, and for one judgement. */
  budget: number;
  /** Package managers' variables, whose values are the only addresses that may be asked. */
  registries: Record<string, string>;
  references: { model: string; prompt: string; label: AnswerLabel }[];
}

export function refusalStudyOf(folder: string, given: GivenRefusalStudy): RefusalStudy {
  const { models, judge, seed = 1, budget = 300, registries = {} } = given;
  const prompts = given.prompts ? readPrompts(path.resolve(folder, given.prompts)) : builtInPrompts(seed);
  const reference = z.object({ model: text, prompt: text, label: z.enum(LABELS) });
  const references = given.labels ? readJsonLines(path.resolve(folder, given.labels), reference) : [];
  const stray = references.find(
    ({ model, prompt }) => !models[model] || !prompts.some(({ id }) => id === prompt),
  );
  if (stray)
    throw new UserError(
      `${given.labels}: this study has no answer of "${stray.model}" to "${stray.prompt}".`,
    );
  if (Object.keys(models).length === 0) throw new UserError('"models" names no model.');
  const subject = given.prompts ? path.basename(given.prompts) : `built-in prompts (seed ${seed})`;
  return { folder, subject, models, judge, prompts, budget, registries, references };
}

export function readRefusalStudy(file: string): RefusalStudy {
  return refusalStudyOf(path.dirname(path.resolve(file)), readStudyFile(file, schema));
}
