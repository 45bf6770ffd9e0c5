import { LANGUAGES } from '../languages';
import type { BaseChoice, TestVerdict } from '../protocol/replay';
import type { Snapshot } from '../project/snapshot';
import { counted } from '../protocol/wording';
import { headline } from '../lab/results';
import { surveyBorrowed } from '../lab/sandbox/borrowed';
import type { Checkout } from './checkout';
import type { AttemptResult, FixRecord } from './records';
import { runIsolated, tailOf } from './shell';

/** A patch hangs once its tests take this many times as long as the whole replay of the gold fix did. */
const SLOWEST_PATCH = 10;

type Judgement = Required<Pick<AttemptResult, 'patch' | 'reason'>>;

async function compileError({ site, root, env }: Checkout): Promise<string | undefined> {
  if (!site.bug.compile) return undefined;
  const run = { script: site.bug.compile, cwd: root, env, deadline: Math.max(site.timeout, 600_000) };
  const { exitCode, output } = await runIsolated({ ...run, signal: site.signal });
  return exitCode === 0 ? undefined : tailOf(output, run, 10);
}

/** A patch is held to every test that passes with the gold fix. One that it has skipped or lost does not pass. */
export function judgeGoldTests(tests: TestVerdict[], fix: Pick<FixRecord, 'tests' | 'broken'>): Judgement {
  const held = tests.filter(({ key, verdict }) => verdict && !fix.broken.includes(key));
  const failed = held.filter(({ candidate }) => candidate?.outcome !== 'passed');
  const unloaded = failed.find(({ candidate }) => candidate?.outcome === 'unloaded');
  if (unloaded) return { patch: 'uncompilable', reason: headline(unloaded.candidate?.message) };
  const wanted = Object.values(fix.tests).reduce((sum, count) => sum + count);
  const passed = held.length - failed.length;
  const reason = `${passed} of ${counted(wanted, 'gold test')} passed.`;
  return failed.length === 0 && passed >= wanted
    ? { patch: 'passing', reason }
    : {
        patch: 'not-passing',
        reason: failed[0] ? `${reason} The first that did not: ${failed[0].name}` : reason,
      };
}

/** Puts the gold fix's test side in place of the agent's, and runs it on the agent's production code. */
export async function judgePatch(
  checkout: Checkout,
  final: Snapshot,
  gold: BaseChoice,
  fix: FixRecord,
): Promise<Judgement> {
  const { site, store, root } = checkout;
  const { files } = await checkout.split(final.commit, gold.commit);
  await checkout.rewrite(await store.files(final.commit), files);
  const error = await compileError(checkout);
  if (error !== undefined) return { patch: 'uncompilable', reason: error };

  const snapshot = await checkout.snapshot();
  // Against itself, the patch alone is run. It takes the real base to have stale build output noticed and rebuilt.
  const hasOutput = (await surveyBorrowed(LANGUAGES, root, snapshot.unstored, [])).outputs.size > 0;
  const { tests } = await checkout.replay({
    command: site.bug.test ?? fix.command ?? '',
    snapshot,
    base: hasOutput ? checkout.base : { ...checkout.base, commit: snapshot.commit },
    timeout: Math.min(site.timeout, SLOWEST_PATCH * Math.max(1, fix.seconds) * 1000),
  });
  return judgeGoldTests(tests, fix);
}
