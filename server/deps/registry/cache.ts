import path from 'node:path';
import { parseJson, readText, writeAtomically } from '../../platform/files';
import type { Answer } from './question';

const VERSION = 1;

/** Definite answers, one file each, so that several processes can share the folder. */
export class AnswerCache {
  private readonly answers = new Map<string, Answer<unknown>>();

  constructor(private readonly folder: string) {}

  get(key: string): Answer<unknown> | undefined {
    const answer = this.answers.get(key) ?? this.readStored(key);
    if (answer) this.answers.set(key, answer);
    return answer;
  }

  set(key: string, answer: Answer<unknown>): void {
    this.answers.set(key, answer);
    try {
      writeAtomically(this.fileOf(key), JSON.stringify({ version: VERSION, answer }));
    } catch {
      // A full or read-only disk only costs another request next time.
    }
  }

  private readStored(key: string): Answer<unknown> | undefined {
    const stored = parseJson(readText(this.fileOf(key))) as
      { version?: number; answer?: Answer<unknown> } | null | undefined;
    return stored?.version === VERSION && typeof stored.answer?.at === 'number' ? stored.answer : undefined;
  }

  private fileOf(key: string): string {
    return path.join(this.folder, `${key}.json`);
  }
}
