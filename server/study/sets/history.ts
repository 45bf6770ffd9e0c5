import path from 'node:path';
import { changedTestSide } from '../test-commands';
import { LANGUAGES } from '../../languages';
import { plainText } from '../../platform/text';
import { entriesOf } from '../../project/git';
import { counted } from '../../protocol/wording';
import { changesProduction, splitChange } from '../../change/split';
import type { SetOfType } from '../definition';
import type { Bug, BugList, SetContext } from './set';
import { Source } from './source';

export const USUAL_LAST = 50;

/** A release or an update of dependencies changes these on both sides, and is no fix. */
const MANIFEST =
  /(^|\/)(package\.json|[\w-]*[.-]lock(b|\.json|\.yaml)?|npm-shrinkwrap\.json|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml|go\.(mod|sum)|pom\.xml|[\w.-]*requirements[\w.-]*\.txt|\w+\.gradle(\.kts)?)$/;

/** The newest commits of the main line that change both code and tests. A merge counts as all that it brought in. */
export async function historyBugs(set: SetOfType<'history'>, context: SetContext): Promise<BugList> {
  const source = await Source.open(path.resolve(context.folder, set.path), context.scratch);
  const { config } = source;
  const log = await source.store.git([
    'log',
    '-z',
    '--first-parent',
    '--no-show-signature',
    '--format=%H %P%n%B',
  ]);
  const bugs: Bug[] = [];
  let untested = 0;
  for (const entry of entriesOf(log)) {
    context.signal.throwIfAborted();
    const [ids = '', ...message] = plainText(entry).split('\n');
    const [commit = '', parent] = ids.split(' ');
    if (!parent || bugs.length === (set.last ?? USUAL_LAST)) break;
    const { changes } = await splitChange(source.freshStore(), parent, commit, {
      languages: LANGUAGES,
      config,
    });
    const code = changes.filter((change) => !MANIFEST.test(change.path));
    if (!code.some(changesProduction)) continue;
    if (changedTestSide(code).length === 0) {
      untested += 1;
      continue;
    }
    bugs.push({
      id: commit.slice(0, 12),
      title: message[0],
      task: message.join('\n').trim(),
      test: set.test,
      config,
      source,
      write: (state, folder) => source.write(state === 'fixed' ? commit : parent, folder),
    });
  }
  return {
    bugs,
    note:
      untested > 0
        ? `In the same stretch of history, ${counted(untested, 'more commit')} changed code and no test.`
        : undefined,
  };
}
