import { channel } from 'diagnostics_channel';
import fs from 'fs';
import path from 'path';
import type { ProbeEvent, ProbeSelection } from '../../../../../lab/runners/events';
import type { Stage } from '../../../../../lab/runners/runner';

// Taken now, since tests mock these.
const { openSync, writeSync, readFileSync } = fs;
const { stringify } = JSON;
const { setTimeout, clearTimeout } = globalThis;

/** Each event is published here too, so that coverage can tell test from test. */
export const EVENT_CHANNEL = 'probative:events';
export const SCRATCH_VARIABLE = 'PROBATIVE_SCRATCH';

/** A probe's side of a runner's folder. Writes are synchronous, so that they survive a test that never yields. */
export interface EventLog {
  selection?: ProbeSelection;
  stage?: Stage;
  write(event: ProbeEvent): void;
}

function readPlan<T>(folder: string, name: string): T | undefined {
  try {
    return JSON.parse(readFileSync(path.join(folder, name), 'utf8')) as T;
  } catch {
    return undefined;
  }
}

export const readSelection = (folder: string): ProbeSelection | undefined =>
  readPlan(folder, 'selection.json');
export const readStage = (folder: string): Stage | undefined => readPlan(folder, 'stage.json');

export function openLog(folder: string): EventLog {
  const descriptor = openSync(path.join(folder, `${Date.now()}-${process.pid}.jsonl`), 'a');
  return {
    selection: readSelection(folder),
    stage: readStage(folder),
    write(event) {
      writeSync(descriptor, `${stringify(event)}\n`);
      channel(EVENT_CHANNEL).publish(event);
    },
  };
}

export function describeError(error: unknown): string {
  const { stack, message, name } = Object(error) as Partial<Error>;
  if (typeof message !== 'string') return String(error);
  const trace = typeof stack === 'string' ? stack : '';
  return trace.includes(message) && trace !== '' ? trace : `${name ?? 'Error'}: ${message}\n${trace}`;
}

/** A failed test often leaves a server open, and its runner would then wait for ever after the last test. */
export function exitSoonAfterFailures(): void {
  const timer = setTimeout(() => process.exit(1), 1000).unref();
  process.once('beforeExit', () => clearTimeout(timer));
}

export function testKey(file: string, titles: string[]): string {
  return stringify([file, ...titles]);
}

/** A pattern for the full names of the selected tests, however the runner joins suites and titles. */
export function namePattern({ only }: ProbeSelection): string {
  const escape = (title: string): string => title.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const names = new Set(only.map(({ titles }) => titles.map(escape).join('(?: | > )')));
  return `^\\s*(?:${[...names].join('|') || '(?!)'})\\s*$`;
}
