// Loaded through NODE_OPTIONS into every Node.js process and thread of a run with coverage. The marks call it.
import fs from 'fs';
import path from 'path';
import { isMainThread, threadId } from 'worker_threads';
import type { ProbeRecord } from '../../../../questions/coverage/tool';
import { followTests } from './shared/test-boundaries';

// Taken now, since tests mock these.
const { openSync, writeSync } = fs;
const { stringify } = JSON;

/** Programs that only start others. An empty log of theirs would say that no mark was reached. */
const LAUNCHER = /(^|[\\/])(npm|npx|pnpm|yarn|corepack|tsc)(-cli)?(\.[cm]?js)?$/;

function noteMarks(folder: string): void {
  const log = openSync(path.join(folder, `${process.pid}-${threadId}.jsonl`), 'a');
  const write = (record: ProbeRecord): void => void writeSync(log, `${stringify(record)}\n`);
  const hits = new Set<number>();
  let hasSeenTests = false;
  Object.assign(process, {
    probativeReach(hit: number) {
      if (hits.has(hit)) return;
      hits.add(hit);
      write({ hit });
    },
  });
  followTests((tests) => {
    // The first test is written even with no hits, which shows that the tests ran with this probe.
    if (hits.size > 0 || (tests.length > 0 && !hasSeenTests)) write({ tests });
    hasSeenTests ||= tests.length > 0;
    hits.clear();
  });
}

const folder = process.env.PROBATIVE_COVERAGE;
if (folder && !(isMainThread && LAUNCHER.test(process.argv[1] ?? ''))) noteMarks(folder);
