// A lab whose runs are scripts and whose clock is virtual, so that a test of its rules takes milliseconds.
import { Lab, type Bench } from '../../server/lab/lab';
import { Observations } from '../../server/lab/observations';
import { keyTests, type RunResult } from '../../server/lab/results';
import type { FileSet } from '../../server/project/store';

/** What a test does, given the state's name, the tests that ran before it in this run, and how often it has run. */
export type Script = (at: { state: string; before: string[]; runs: number }) => boolean | 'hangs';

export const TEST_TIME = 100;
const DEADLINE = 10_000;

/** A state of the project that is known by its name. */
export const stateNamed = (name: string): FileSet => new Map([['state', { mode: '100644', oid: name }]]);

/** A test named `far…` has a file of its own. All others share one. */
const fileOf = (name: string) => (name.startsWith('far') ? `${name}.test` : 'a.test');

export class ScriptedBench implements Bench {
  key = '';
  acceptsGrants = true;
  /** Each run, as its state and the tests that it was asked for. */
  readonly log: string[] = [];
  private time = 0;
  private readonly counts = new Map<string, number>();
  /** Stands in for the sandbox's cache folder. */
  private readonly notes = new Map<string, string>();

  constructor(public scripts: Record<string, Script>) {}

  now = () => this.time;
  sharesProcess = () => false;

  /** A lab as a new replay would open it, which finds what earlier ones stored. */
  openLab() {
    const cache = {
      read: (name: string) => JSON.parse(this.notes.get(name) ?? 'null') ?? undefined,
      write: (name: string, _version: number, value: unknown) =>
        void this.notes.set(name, JSON.stringify(value)),
    };
    return new Lab(this, new Observations(cache, () => true), DEADLINE);
  }

  run: Bench['run'] = async (files, { only, deadline }): Promise<RunResult> => {
    const state = files.get('state').oid;
    const names = Object.keys(this.scripts).filter(
      (name) => only?.some(({ titles }) => titles[0] === name) ?? true,
    );
    this.log.push(`${state}: ${names.join(' ')}`);
    const reported = [];
    for (const [at, name] of names.entries()) {
      const result = this.scripts[name]({
        state,
        before: names.slice(0, at),
        runs: this.counts.get(name) ?? 0,
      });
      this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
      const isCutOff = result === 'hangs' || (at + 1) * TEST_TIME > deadline;
      const outcome = isCutOff ? 'unfinished' : result ? 'passed' : 'failed';
      const message = result === false ? 'AssertionError: no' : undefined;
      reported.push({ file: fileOf(name), titles: [name], runner: 'scripted', outcome, message } as const);
      if (isCutOff) break;
    }
    const timedOut = reported.at(-1)?.outcome === 'unfinished';
    const duration = timedOut ? deadline : reported.length * TEST_TIME;
    this.time += duration;
    return {
      ...{ loadErrors: [], output: '', leaks: [], refused: [], read: [], rewritten: [], writtenOutside: [] },
      ...{
        tests: keyTests(reported),
        runners: ['scripted'],
        installations: [],
        timedOut,
        deadline,
        duration,
      },
      exitCode: timedOut ? undefined : Number(reported.some(({ outcome }) => outcome === 'failed')),
    };
  };
}
