import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync, writeSync } from 'node:fs';
import path from 'node:path';
import { codeOf } from '../platform/errors';
import { namesIn, parseJson, readText, writeAtomically } from '../platform/files';
import { startOf } from '../platform/process';
import type { Repository } from '../project/repository';
import type { Snapshot } from '../project/snapshot';
import type { ReplayReport } from '../protocol/replay';
import { REDACTED, redactStrings } from '../shell/secrets';
import {
  LEDGER_VERSION,
  type Check,
  type CheckFacts,
  type CheckProgress,
  type LedgerRecord,
  type StoredSetup,
} from './records';

const isRecord = (value: unknown): value is LedgerRecord =>
  (value as { v?: number } | null | undefined)?.v === LEDGER_VERSION;

/** Earlier releases recorded a provisional verdict before its confirming runs. It counts as no verdict. */
function withoutProvisional({
  provisional,
  ...progress
}: CheckProgress & { provisional?: boolean }): CheckProgress {
  return provisional ? { state: progress.state, pid: progress.pid } : progress;
}

/** Empty for a file that the clean-up has just removed. */
function readFrom(file: string, offset: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const bytes = Buffer.alloc(Math.max(0, fstatSync(descriptor).size - offset));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Other processes append to the file and remember their place in it, so a changed line keeps its length. */
function redactLines(file: string, redact: (text: string) => string): void {
  const descriptor = openSync(file, 'r+');
  try {
    const bytes = readFrom(file, 0);
    for (let start = 0, end; (end = bytes.indexOf(10, start)) >= 0; start = end + 1) {
      const line = bytes.toString('utf8', start, end);
      const record = parseJson(line || undefined);
      const text = isRecord(record) ? JSON.stringify(redactStrings(record, redact)) : line;
      if (text === line) continue;
      // The mark is longer than a short secret.
      const fitting = Buffer.byteLength(text) > end - start ? text.replaceAll(REDACTED, '***') : text;
      const padded = Buffer.alloc(end - start, ' ');
      padded.write(fitting);
      writeSync(descriptor, padded, 0, padded.length, start);
    }
  } finally {
    closeSync(descriptor);
  }
}

/**
 * The record of checks that all front doors share: one file of JSON lines a month, only ever appended to. A record is
 * one write, so several processes can add at once, and it starts with a newline, so a torn one spoils no other.
 */
export class Ledger {
  readonly folder: string;
  private readonly facts = new Map<string, CheckFacts>();
  private readonly progress = new Map<string, CheckProgress>();
  private readonly notes = new Map<string, unknown>();
  private readonly offsets = new Map<string, number>();

  constructor(private readonly repository: Pick<Repository, 'stateDir'>) {
    this.folder = path.join(repository.stateDir, 'ledger');
  }

  append(record: LedgerRecord): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const month = new Date().toISOString().slice(0, 7);
    appendFileSync(
      path.join(this.folder, `${month}.jsonl`),
      `\n${JSON.stringify({ v: LEDGER_VERSION, ...record })}\n`,
      { mode: 0o600 },
    );
  }

  private months(): string[] {
    return namesIn(this.folder)
      .filter((name) => name.endsWith('.jsonl'))
      .sort();
  }

  /** Reads what was added since the last time, or everything again if a month has been removed. */
  private catchUp(): void {
    const months = this.months();
    if ([...this.offsets.keys()].some((month) => !months.includes(month)))
      for (const known of [this.facts, this.progress, this.notes, this.offsets]) known.clear();
    for (const month of months) {
      const offset = this.offsets.get(month) ?? 0;
      const added = readFrom(path.join(this.folder, month), offset);
      // What follows the last newline may still be being written.
      const whole = added.lastIndexOf(10) + 1;
      this.offsets.set(month, offset + whole);
      for (const line of added.toString('utf8', 0, whole).split('\n')) {
        const record = parseJson(line || undefined);
        if (isRecord(record)) this.apply(record);
      }
    }
  }

  private apply(record: LedgerRecord): void {
    if (record.type === 'check') this.facts.set(record.facts.id, record.facts);
    else if (record.type === 'progress') this.progress.set(record.id, withoutProvisional(record.progress));
    else if (record.type === 'note') this.notes.set(record.key, record.value);
  }

  private joined(facts: CheckFacts): Check {
    return { ...facts, state: 'listed', ...this.progress.get(facts.id) };
  }

  /** Newest first. */
  checks(limit = Infinity): Check[] {
    this.catchUp();
    return [...this.facts.values()]
      .slice(-limit)
      .reverse()
      .map((facts) => this.joined(facts));
  }

  /** Those that may still bear on the present work, newest first. */
  recentChecks = (): Check[] => this.checks(200);

  /** What was seen of a check, without the progress of its replay. */
  factsOf = (check: Check): CheckFacts => this.facts.get(check.id) ?? check;

  check(id: string): Check | undefined {
    this.catchUp();
    const facts = this.facts.get(id);
    return facts && this.joined(facts);
  }

  note<T>(key: string): T | undefined {
    this.catchUp();
    return (this.notes.get(key) ?? undefined) as T | undefined;
  }

  /** The notes whose keys start with `prefix`. */
  notesUnder<T>(prefix: string): T[] {
    this.catchUp();
    return [...this.notes].flatMap(([key, value]) => (key.startsWith(prefix) && value ? (value as T) : []));
  }

  /** `undefined` removes it. */
  setNote(key: string, value: unknown): void {
    this.append({ type: 'note', key, value: value ?? null });
  }

  addCheck(facts: CheckFacts, unstored: Snapshot['unstored']): void {
    this.writeBeside(facts.id, 'unstored', unstored);
    this.append({ type: 'check', facts });
  }

  setProgress(id: string, progress: CheckProgress): void {
    const { pid } = progress;
    const claim = pid === undefined ? undefined : { at: Date.now(), processStart: startOf(pid) };
    this.append({ type: 'progress', id, progress: { ...progress, claim } });
  }

  snapshotOf({ id, snapshot }: CheckFacts): Snapshot {
    return { ...snapshot, unstored: this.readBeside<string[]>(id, 'unstored') ?? [] };
  }

  report(id: string): ReplayReport | undefined {
    return this.readBeside<ReplayReport>(id, 'report');
  }

  saveReport(id: string, report: ReplayReport): void {
    this.writeBeside(id, 'report', report);
  }

  setup(id: string): StoredSetup | undefined {
    return this.readBeside<StoredSetup>(id, 'setup');
  }

  saveSetup(id: string, setup: StoredSetup): void {
    this.writeBeside(id, 'setup', setup);
  }

  // What can be large lies in files of its own, so that the ledger stays quick to read.
  private fileBeside(id: string, kind: string): string {
    return path.join(this.repository.stateDir, 'checks', `${path.basename(id)}.${kind}.json`);
  }

  private readBeside<T>(id: string, kind: string): T | undefined {
    const stored = parseJson(readText(this.fileBeside(id, kind))) as { v?: number; value?: T } | undefined;
    return stored?.v === LEDGER_VERSION ? stored.value : undefined;
  }

  private writeBeside(id: string, kind: string, value: unknown): void {
    writeAtomically(this.fileBeside(id, kind), JSON.stringify({ v: LEDGER_VERSION, value }));
  }

  /** Takes secrets out of the records and reports that are already stored. */
  redact(redact: (text: string) => string): void {
    for (const { id } of this.checks()) {
      const report = this.report(id);
      const redacted = report && redactStrings(report, redact);
      if (redacted && JSON.stringify(redacted) !== JSON.stringify(report)) this.saveReport(id, redacted);
    }
    for (const month of this.months()) redactLines(path.join(this.folder, month), redact);
  }
}
