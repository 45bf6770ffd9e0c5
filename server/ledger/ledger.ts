import {
  appendFileSync,
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statSync,
} from 'node:fs';
import path from 'node:path';
import { parseJson, readText, writeAtomically } from '../platform/files';
import type { Repository } from '../project/repository';
import type { Snapshot } from '../project/snapshot';
import type { ReplayReport } from '../protocol/replay';
import {
  LEDGER_VERSION,
  type Check,
  type CheckFacts,
  type CheckProgress,
  type LedgerRecord,
  type StoredSetup,
} from './records';

/** Records, reports and snapshots older than this are removed. */
const KEPT_FOR = 90 * 24 * 3600_000;

const isRecord = (value: unknown): value is LedgerRecord =>
  (value as { v?: number } | null | undefined)?.v === LEDGER_VERSION;

function readFrom(file: string, offset: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.alloc(Math.max(0, fstatSync(descriptor).size - offset));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset));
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

  /** Reads what was added since the last time. */
  private catchUp(): void {
    const months = statSync(this.folder, { throwIfNoEntry: false }) ? readdirSync(this.folder) : [];
    for (const month of months.filter((name) => name.endsWith('.jsonl')).sort()) {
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
    else if (record.type === 'progress') this.progress.set(record.id, record.progress);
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

  check(id: string): Check | undefined {
    this.catchUp();
    const facts = this.facts.get(id);
    return facts && this.joined(facts);
  }

  note<T>(key: string): T | undefined {
    this.catchUp();
    return (this.notes.get(key) ?? undefined) as T | undefined;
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
    this.append({ type: 'progress', id, progress });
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

  /** Removes what is past its age, at most once a day. Git renews the time of each object that a new snapshot shares. */
  prune(now = Date.now()): void {
    if (now - (this.note<number>('pruned') ?? 0) < 24 * 3600_000) return;
    this.setNote('pruned', now);
    const { stateDir } = this.repository;
    for (const name of readdirSync(stateDir, { recursive: true, encoding: 'utf8' })) {
      const file = path.join(stateDir, name);
      const stats = statSync(file, { throwIfNoEntry: false });
      const isLeftOver = name.endsWith('.tmp') || name.endsWith('.tmp.lock');
      const isAged = /^(ledger|checks|mail|lfs|objects.[\da-f]{2})[/\\]/.test(name);
      const age = stats?.isFile() ? now - stats.mtimeMs : 0;
      if ((isLeftOver && age > 3600_000) || (isAged && age > KEPT_FOR)) rmSync(file, { force: true });
    }
  }
}
