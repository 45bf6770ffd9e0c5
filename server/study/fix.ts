import { UserError } from '../platform/errors';
import type { ReplayReport, TestVerdict } from '../protocol/replay';
import { failsWithoutChange } from '../protocol/verdicts';
import { judgeCheck } from '../questions/verdict/judge';
import { Checkout, type Site } from './checkout';
import type { FixResult } from './records';
import { allTestsCommand, changedTestsCommand } from './test-commands';

export function unreplayedFix(reason: string): FixResult {
  return { verdict: 'inconclusive', reason, tests: { fail: 0, hang: 0, pass: 0, unjudged: 0 }, broken: [] };
}

function standingOf({ verdict, base }: TestVerdict): keyof FixResult['tests'] {
  if (verdict === 'guard') return 'pass';
  if (!verdict || !failsWithoutChange(verdict)) return 'unjudged';
  return base?.outcome === 'hung' ? 'hang' : 'fail';
}

function resultOf(report: ReplayReport): FixResult {
  const passing = report.tests.filter(({ candidate }) => candidate?.outcome === 'passed');
  const broken = report.tests.filter((test) => test.verdict && !passing.includes(test));
  const { tests } = unreplayedFix('');
  for (const test of passing) tests[standingOf(test)] += 1;
  // Old commits often have a test that today's dependencies break, which takes nothing from another test's evidence.
  const amongPassing = judgeCheck(passing, true);
  const { verdict, reason } = failsWithoutChange(amongPassing.verdict) ? amongPassing : report;
  return {
    verdict,
    reason: verdict === 'failing' ? `${reason} ${broken[0]?.name}: ${broken[0]?.reason}` : reason,
    command: report.command,
    tests,
    broken: broken.map(({ key }) => key),
  };
}

/** Did the bug's own fix come with a test that failed before it? */
export async function replayFix(site: Site): Promise<FixResult> {
  const checkout = await Checkout.create(site);
  const { store, root, base } = checkout;
  const gold = await checkout.fetchGold();
  await checkout.rewrite(await store.files(base.commit), await store.files(gold.commit));
  checkout.borrowLooseFiles();
  await checkout.setUp();

  const changes = await checkout.changesIn(gold);
  const command =
    site.bug.test ?? (await changedTestsCommand(root, changes)) ?? (await allTestsCommand(root, changes));
  if (!command) throw new UserError('No test command was found for this commit. Name one.');
  return resultOf(await checkout.replay({ command }));
}
