import path from 'node:path';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import * as z from 'zod/mini';
import { AGENT_IDS } from '../agents/formats';
import { Positions } from '../formats/positions';
import { UserError } from '../platform/errors';
import { parseJson, readText } from '../platform/files';
import { ARMS } from './records';

const text = z.string().check(z.minLength(1));
const texts = z.array(text).check(z.minLength(1));
const positive = z.number().check(z.positive());
const shared = { only: z.optional(texts), setup: z.optional(text) };

const setSchema = z.discriminatedUnion('type', [
  z.strictObject({
    ...shared,
    type: z.literal('history'),
    path: text,
    last: z.optional(z.int().check(z.positive())),
    test: z.optional(text),
  }),
  z.strictObject({
    ...shared,
    type: z.literal('quixbugs'),
    path: text,
    language: z.enum(['python', 'java']),
  }),
  z.strictObject({
    ...shared,
    type: z.literal('swe-bench'),
    path: text,
    clones: text,
    test: z.optional(text),
  }),
  z.strictObject({
    ...shared,
    type: z.literal('commands'),
    list: text,
    buggy: text,
    fixed: text,
    compile: z.optional(text),
    test: text,
  }),
]);

const agentSchema = z.strictObject({
  command: z.optional(text),
  recorded: z.optional(text),
  hooks: z.optional(z.enum(AGENT_IDS)),
  scripted: z.optional(z.boolean()),
});

const studySchema = z.strictObject({
  version: z.literal(1),
  sets: z.record(text, setSchema),
  agents: z.optional(z.record(text, agentSchema)),
  arms: z.optional(z.array(z.enum(ARMS)).check(z.minLength(1))),
  budget: z.optional(positive),
  timeout: z.optional(positive),
});

export type SetDefinition = z.infer<typeof setSchema>;
export type SetOfType<T extends SetDefinition['type']> = Extract<SetDefinition, { type: T }>;
export type Agent = z.infer<typeof agentSchema> & { name: string };

export interface Study extends Required<Pick<z.infer<typeof studySchema>, 'sets' | 'arms'>> {
  /** Where relative paths start. Absolute. */
  folder: string;
  agents: Agent[];
  /** Seconds allowed for an agent, and for each run of tests. */
  budget: number;
  timeout: number;
}

export function studyOf(folder: string, given: Omit<z.infer<typeof studySchema>, 'version'>): Study {
  const { sets, agents = {}, arms = ['none'], budget = 1800, timeout = 600 } = given;
  return {
    folder,
    sets,
    agents: Object.entries(agents).map(([name, agent]) => ({ name, ...agent })),
    arms: ARMS.filter((arm) => arms.includes(arm)),
    budget,
    timeout,
  };
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const place = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'the file';
  switch (issue.code) {
    case 'unrecognized_keys':
      return `${place} has the unknown key "${issue.keys.join('", "')}"`;
    case 'invalid_type':
      return `${place} must be given, as type ${issue.expected === 'record' ? 'object' : issue.expected}`;
    case 'invalid_value':
      return `${place} must be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}`;
    case 'invalid_union':
      return `${place} must be "history" or "quixbugs" or "swe-bench" or "commands"`;
    default:
      return `${place} must not be empty, zero or negative`;
  }
}

function validated<T>(value: unknown, schema: z.ZodMiniType<T>, place: string): T {
  const result = schema.safeParse(value);
  if (!result.success) throw new UserError(`${place}: ${result.error.issues.map(describeIssue).join('; ')}.`);
  return result.data;
}

export function readJsonLines<T>(file: string, schema: z.ZodMiniType<T>): T[] {
  const source = readText(file);
  if (source === undefined) throw new UserError(`${file} can't be read.`);
  return source.split(/\r\n?|\n/).flatMap((line, at) => {
    const [value, place] = [parseJson(line), `${file}, line ${at + 1}`];
    if (line.trim() && !(value instanceof Object)) throw new UserError(`${place}: not a JSON object.`);
    return line.trim() ? [validated(value, schema, place)] : [];
  });
}

export function readStudyFile<T>(file: string, schema: z.ZodMiniType<T>): T {
  const source = readText(file);
  if (source === undefined) throw new UserError(`The study file ${file} can't be read.`);
  const errors: ParseError[] = [];
  const value: unknown = parse(source, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = new Positions(source).lineAt(errors[0].offset);
    throw new UserError(`${file}, line ${line}: not valid JSON (${printParseErrorCode(errors[0].error)}).`);
  }
  return validated(value, schema, file);
}

export function readStudy(file: string): Study {
  const given = readStudyFile(file, studySchema);
  if (Object.keys(given.sets).length === 0) throw new UserError(`${file}: "sets" names no bug set.`);
  for (const [name, { command, recorded }] of Object.entries(given.agents ?? {}))
    if ((command === undefined) === (recorded === undefined))
      throw new UserError(`${file}: "agents.${name}" must have either "command" or "recorded".`);
  return studyOf(path.dirname(path.resolve(file)), given);
}
