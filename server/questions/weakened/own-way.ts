// The base's own tests, run in the base's own way, where a change touches how tests are run.
import type { Tree } from '../../change/tree';
import type { Budget } from '../../lab/budget';
import type { TestRun } from '../../lab/results';
import { log } from '../../platform/log';
import type { FileSet } from '../../project/store';
import { joinedLine, TestCommandFinder } from '../commands';
import type { ReviewContext } from '../context';

const PROGRESS = "Running the base's own test command on the change";

/** The line that runs all the tests of the changed code in this state of the project, and the same without scripts. */
async function linesIn(
  tree: Tree,
  { parser, change, env, config }: ReviewContext,
): Promise<[string, string]> {
  const projects = await new TestCommandFinder(parser.languages, change.root, tree, env).commandsFor(
    change.production,
  );
  const commands = projects.flatMap(([first]) => first ?? []);
  const usual = joinedLine(commands);
  const isOwn = config.command !== undefined && config.command !== usual;
  const spelledOut = joinedLine(commands.map((each) => ({ ...each, line: each.spelledOut ?? each.line })));
  return isOwn ? [config.command ?? '', config.command ?? ''] : [usual, spelledOut];
}

interface OwnWay {
  base: Tree;
  /** The candidate with the base's test side. */
  files: FileSet;
  /** The line of the check. */
  command: string;
  /** The change edits the runner's settings, a helper or test data. */
  editsSupport: boolean;
  isSuspect(test: TestRun): Promise<boolean>;
}

/** The tests that pass on the base and fail with the change. Returns undefined if the budget ran out. */
export async function testsBrokenInOwnWay(
  replay: ReviewContext,
  budget: Budget,
  way: OwnWay,
): Promise<TestRun[] | undefined> {
  const [[usual, line], [, present]] = [
    await linesIn(way.base, replay),
    await linesIn(replay.change.candidate, replay),
  ];
  const isNeeded = line !== present || (way.editsSupport && usual !== way.command);
  const check = isNeeded && line !== '' ? await replay.labForLine(line) : undefined;
  if (!check) return [];
  log('review', `The change touches how tests are run. The base runs them by: ${replay.redact(line)}`);
  const options = { deadline: Infinity };
  const first = await budget.run(PROGRESS, way.files, options, check);
  const suspects: TestRun[] = [];
  for (const test of first?.tests.values() ?? [])
    if (test.outcome === 'failed' && (await way.isSuspect(test))) suspects.push(test);
  if (!first || suspects.length === 0) return first && [];
  const comparison = { tests: suspects, there: way.files, here: way.base.files, first, options };
  const results = await budget.contrast(PROGRESS, comparison, check);
  return results && suspects.filter(({ key }) => results.get(key)?.kind === 'fails');
}
