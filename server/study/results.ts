import path from 'node:path';
import { messageOf, UserError } from '../platform/errors';
import { namesIn, parseJson, readText, writeAtomically } from '../platform/files';
import { shortHash } from '../platform/text';
import { keyOf, planSchema, RECORD_VERSION, recordSchema, type Plan, type StudyRecord } from './records';

const PLAN_FILE = 'plan.json';

interface Schema<T> {
  safeParse(value: unknown): { data?: T };
}

function readValid<T>(file: string, schema: Schema<T>, remedy: string): T {
  const value = parseJson(readText(file));
  const { data } = schema.safeParse(value);
  if (data) return data;
  const isNewer = Number((value as { schema?: unknown } | null | undefined)?.schema) > RECORD_VERSION;
  throw new UserError(
    isNewer ? `${file} is of a newer format. Update Probative.` : `${file} is missing or damaged. ${remedy}`,
  );
}

/** A study's folder. A record is one file that appears whole or not at all, so a kill loses no finished work. */
export class Results {
  private readonly records = new Map<string, StudyRecord>();

  constructor(readonly folder: string) {
    for (const name of namesIn(path.join(folder, 'records')).filter((each) => each.endsWith('.json'))) {
      const file = path.join(folder, 'records', name);
      const record = readValid(file, recordSchema, 'Delete it, and run the study again to make it anew.');
      this.records.set(keyOf(record), record);
    }
  }

  get plan(): Plan {
    return readValid(path.join(this.folder, PLAN_FILE), planSchema, 'Name a folder that a study wrote.');
  }

  set plan(plan: Plan) {
    this.write(PLAN_FILE, `${JSON.stringify(plan, null, 2)}\n`);
  }

  /** The planned records that exist, in the plan's order. */
  list(): StudyRecord[] {
    return this.plan.keys.flatMap((key) => this.records.get(key) ?? []);
  }

  /** Nothing when it is still to be made. One that was made under other conditions is an error. */
  find(key: string, conditions: string): StudyRecord | undefined {
    const record = this.records.get(key);
    if (!record || record.conditions === conditions) return record;
    throw new UserError(
      `${this.folder} holds a result for ${decodeURIComponent(key)} that was made with other settings. Choose another folder with --out.`,
    );
  }

  add(record: StudyRecord): void {
    const key = keyOf(record);
    const name = `${key.replace(/[^\w-]+/g, '.').slice(0, 120)}.${shortHash(key).slice(0, 8)}.json`;
    this.write(path.join('records', name), `${JSON.stringify(record, null, 2)}\n`);
    this.records.set(key, record);
  }

  /** Takes in the plans and records of other folders, such as those of a study's shards. */
  merge(others: Results[]): void {
    const hasPlan = namesIn(this.folder).includes(PLAN_FILE);
    const plans = [...(hasPlan ? [this] : []), ...others].map(({ plan }) => plan);
    const records = others.flatMap((other) => other.list());
    this.expectKind(records);
    for (const record of records) if (!this.find(keyOf(record), record.conditions)) this.add(record);
    const union = (field: 'keys' | 'notes' | 'subjects' | 'date'): string[] => [
      ...new Set(plans.flatMap((plan) => plan[field] ?? [])),
    ];
    this.plan = {
      schema: RECORD_VERSION,
      keys: union('keys'),
      notes: union('notes'),
      subjects: union('subjects'),
      date: union('date').sort().at(-1),
    };
  }

  /** Answers to prompts and attempts at bugs have no report in common. */
  expectKind(records: Pick<StudyRecord, 'kind'>[]): void {
    if (new Set([...this.records.values(), ...records].map(({ kind }) => kind === 'answer')).size > 1)
      throw new UserError(`${this.folder} would hold two kinds of study. Choose another folder with --out.`);
  }

  /** Gives the file's path. */
  write(name: string, text: string): string {
    const file = path.join(this.folder, name);
    try {
      writeAtomically(file, text, 0o644);
      return file;
    } catch (error) {
      throw new UserError(`${file} can't be written (${messageOf(error)}).`);
    }
  }
}
