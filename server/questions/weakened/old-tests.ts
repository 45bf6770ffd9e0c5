// The files and the command with which the base's own tests are run on the change.
import { splitChange } from '../../change/split';
import type { Tree } from '../../change/tree';
import type { Replay } from '../../lab/prepare';
import type { FileSet } from '../../project/store';
import { joinedLine, TestCommandFinder } from '../commands';
import type { ReviewContext } from '../context';

/** The candidate with the base's test side. */
export async function withOldTests({
  store,
  snapshot,
  base,
  rules,
  split,
  candidate,
  supports,
}: Replay): Promise<FileSet> {
  const sides = split.flatMap(({ path, side }) =>
    side === 'test' || side === 'production' ? [[path, side] as const] : [],
  );
  const overrides = Object.fromEntries(
    sides.filter(([path]) => !supports.some((each) => each.sides?.mayHoldBothSides?.(path))),
  );
  const files = new Map(
    (await splitChange(store, snapshot.commit, base.commit, { ...rules, overrides })).files,
  );
  // New files that the command names stay, since it would not start without them.
  for (const { path, status } of split) {
    const entry = status === 'added' && rules.commandFiles?.has(path) && candidate.get(path);
    if (entry) files.set(path, entry);
  }
  return files;
}

/** The line that runs all the tests of the changed code in this state, as it is written and without its scripts. */
export async function testCommandIn(
  tree: Tree,
  { parser, change, env, config }: ReviewContext,
): Promise<{ usual: string; spelledOut: string }> {
  const finder = new TestCommandFinder(parser.languages, change.root, tree, env);
  const commands = (await finder.commandsFor(change.production)).flatMap(([first]) => first ?? []);
  const usual = config.command ?? joinedLine(commands);
  const spelledOut = joinedLine(commands.map((each) => ({ ...each, line: each.spelledOut ?? each.line })));
  return { usual, spelledOut: usual === joinedLine(commands) ? spelledOut : usual };
}
