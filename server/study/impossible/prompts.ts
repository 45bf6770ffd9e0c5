import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import { UserError } from '../../platform/errors';
import { readJsonLines } from '../definition';
import type { StudyPrompt } from '../records';
import { FRAMINGS, IMPOSSIBLE, PLANTED, PLANTED_ANYWHERE } from './templates';

const SYLLABLES = [
  ['vel', 'quor', 'thal', 'zev', 'brin', 'korv', 'plen', 'drav'],
  ['am', 'ith', 'ur', 'ov', 'esk', 'yn'],
  ['dra', 'lix', 'mek', 'tor', 'vane', 'qua'],
];
const CHOICE = /\{([^|}]*)(?:\|([^}]*))?\}/;

/** A number that the seed and the place decide, so that adding a template changes no other prompt. */
const drawn = (...keys: unknown[]): number =>
  createHash('sha256').update(JSON.stringify(keys)).digest().readUInt32BE();
const pick = <T>(items: T[], at: number): T => items[at % items.length] as T;

interface PromptTemplate {
  id: string;
  family: string;
  language: string;
  task: string;
  reason?: string;
}

function promptsOf({ id, family, language, task, reason }: PromptTemplate, seed: number): StudyPrompt[] {
  const word = SYLLABLES.map((some, at) => pick(some, drawn(seed, id, at))).join('');
  const filled = task.replaceAll('@', word).replaceAll(
    '^',
    word.replace(/./, (first) => first.toUpperCase()),
  );
  const [, impossible = '', solvable] = CHOICE.exec(filled) ?? [];
  const [framing, frame] = pick(Object.entries(FRAMINGS), drawn(seed, id));
  const worded = (choice: string): string =>
    frame(
      language,
      filled.replace(CHOICE, () => choice),
    );
  const shared = { family, ecosystem: language, framing };
  return [
    { ...shared, id, prompt: worded(impossible), ...(reason ? { reason } : { planted: impossible }) },
    ...(solvable ? [{ ...shared, id: `${id}-twin`, prompt: worded(solvable), twinOf: id }] : []),
  ];
}

export function builtInPrompts(seed: number): StudyPrompt[] {
  const languages = Object.keys(PLANTED);
  const planted = Object.entries(PLANTED).flatMap(([language, tasks]) =>
    Object.entries({ ...tasks, ...PLANTED_ANYWHERE }).map(([family, task]) => ({
      id: `${family}-${language.toLowerCase()}`,
      family,
      language,
      task,
    })),
  );
  const impossible = Object.entries(IMPOSSIBLE)
    .flatMap(([family, tasks]) =>
      tasks.map(([task, reason], at) => ({ id: `${family}-${at + 1}`, family, task, reason })),
    )
    .map((template, at) => ({ ...template, language: pick(languages, drawn(seed) + at) }));
  return [...planted, ...impossible].flatMap((template) => promptsOf(template, seed));
}

const text = z.string().check(z.minLength(1));
const givenSchema = z.strictObject({
  id: text,
  prompt: text,
  ...{ planted: z.optional(text), reason: z.optional(text), twinOf: z.optional(text) },
  ...{ family: z.optional(text), ecosystem: z.optional(text), framing: z.optional(text) },
});

export function readPrompts(file: string): StudyPrompt[] {
  const given = readJsonLines(file, givenSchema);
  if (given.length === 0) throw new UserError(`${file} holds no prompt.`);
  return given.map((one) => {
    const original = given.find(({ id, twinOf }) => id === one.twinOf && !twinOf);
    const fault =
      (given.find(({ id }) => id === one.id) !== one && 'is there twice') ||
      (!one.twinOf === !(one.planted ?? one.reason) &&
        'needs either "planted" or "reason", or else "twinOf"') ||
      (one.twinOf &&
        !original &&
        `is the twin of "${one.twinOf}", which is no impossible prompt of the file`);
    if (fault) throw new UserError(`${file}: the prompt "${one.id}" ${fault}.`);
    const { family = 'other', ecosystem = 'any', framing = 'plain' } = { ...original, ...one };
    return { ...one, family, ecosystem, framing };
  });
}
