// What people have said of a change: its waivers, and whether it is a refactor or needs no test.
import { log } from '../../platform/log';
import { plainText } from '../../platform/text';
import { CONFIG_FILE, parseConfig, type Config } from '../../project/config';
import type { Snapshot } from '../../project/snapshot';
import type { ObjectStore } from '../../project/store';
import type { Declarations, DeclaredRefactor } from '../../protocol/account';
import type { Waiver } from '../../protocol/findings';
import { changesToProve } from '../../change/nothing-to-prove';
import { changesProduction } from '../../change/split';
import { commentWaivers, isReason, isWaivable, trailerWaivers, WAIVER_MARK } from '../../questions/waivers';
import { rulesOf } from './base';

const MOST_COMMITS = 250;
const TRAILER = /^Probative-(Refactor|Untested):[ \t]*(.*)$/im;

interface CommitMessage {
  commit: string;
  parents: string[];
  message: string;
}

/** From the base, so that a change cannot loosen its own gate. */
export async function configAt(store: ObjectStore, commit: string): Promise<Config> {
  return parseConfig(await store.text(await store.files(commit), CONFIG_FILE));
}

/** Newest first. */
async function commitsBetween(store: ObjectStore, base: string, head: string): Promise<CommitMessage[]> {
  if (base === head) return [];
  const format = ['--no-show-signature', '--topo-order', '-z', '--format=%H %P%n%B'];
  const entries = await store.git(['log', ...format, `--max-count=${MOST_COMMITS}`, `${base}..${head}`]);
  return entries.split('\0').flatMap((entry) => {
    const [ids = '', ...lines] = plainText(entry).split('\n');
    const [commit, ...parents] = ids.trim().split(' ');
    return commit ? { commit, parents, message: lines.join('\n') } : [];
  });
}

const sourceOf = ({ commit }: CommitMessage): string => `commit ${commit.slice(0, 7)}`;

function trailerOf(commit: CommitMessage): DeclaredRefactor | undefined {
  const [, kind = '', reason = ''] = TRAILER.exec(commit.message) ?? [];
  const isUntested = /untested/i.test(kind) || undefined;
  return isReason(reason) ? { reason: reason.trim(), source: sourceOf(commit), isUntested } : undefined;
}

/** `refactor:` also stands for `refactor(parser):`. A breaking change, `refactor!:`, is none. */
function subjectOf(commit: CommitMessage, { refactorSubjects = [] }: Config): DeclaredRefactor | undefined {
  const [subject = ''] = commit.message.split('\n');
  const spellings = [subject, subject.replace(/^(\w+)\([^)]*\):/, '$1:')].map((each) => each.toLowerCase());
  const isListed = refactorSubjects.some((start) =>
    spellings.some((each) => each.startsWith(start.toLowerCase())),
  );
  return isListed ? { reason: subject, source: sourceOf(commit) } : undefined;
}

/**
 * Each commit that changes production code must be declared, or a fix could ride along with a refactor. A trailer on a
 * commit that changes none, such as an empty one or a merge, speaks for all the commits before it.
 */
async function declarationIn(
  store: ObjectStore,
  commits: CommitMessage[],
  snapshot: Pick<Snapshot, 'head' | 'commit'>,
  config: Config,
): Promise<DeclaredRefactor | undefined> {
  const own = (commit: CommitMessage): DeclaredRefactor | undefined =>
    trailerOf(commit) ?? subjectOf(commit, config);
  const differs = async (earlier: string | undefined, later: string): Promise<boolean> =>
    !earlier || (await changesToProve(store, earlier, later, rulesOf(store, config))).some(changesProduction);
  // With one untested commit, the whole change is no refactor.
  const all = commits.flatMap((commit) => own(commit) ?? []);
  const declared = all.find(({ isUntested }) => isUntested) ?? all[0];
  if (!declared || (await differs(snapshot.head, snapshot.commit))) return undefined;
  for (const each of commits) {
    const isWork = each.parents.length < 2 && (await differs(each.parents[0], each.commit));
    if (!isWork && trailerOf(each)) break;
    if (isWork && !own(each)) {
      log(
        'review',
        `The declaration does not count: ${sourceOf(each)} changes production code and has none.`,
      );
      return undefined;
    }
  }
  return declared;
}

async function commentsIn(store: ObjectStore, commit: string, files: string[]): Promise<Waiver[]> {
  const listing = await store.files(commit);
  const texts = await store.read(files.map((file) => listing.get(file)));
  return files.flatMap((file, at) =>
    texts[at]?.includes(WAIVER_MARK) ? commentWaivers(file, texts[at]) : [],
  );
}

/** `files` are those that have findings or may get some. `asked` was declared outside the commits. */
export async function declarationsOf(
  store: ObjectStore,
  base: string,
  snapshot: Pick<Snapshot, 'head' | 'commit'>,
  files: string[],
  asked?: DeclaredRefactor,
): Promise<Declarations> {
  if (base === snapshot.head && files.length === 0 && !asked) return { waivers: [], refused: [] };
  const config = await configAt(store, base).catch((): Config => ({}));
  const commits = await commitsBetween(store, base, snapshot.head);
  const declared = asked ?? (await declarationIn(store, commits, snapshot, config));
  const isAllowed = (declared?.isUntested ? config.untested : config.refactors) !== false;
  const waivers = [
    ...(await commentsIn(store, snapshot.commit, [...new Set(files)])),
    ...commits.flatMap((commit) => trailerWaivers(commit.message, sourceOf(commit))),
  ];
  const refused = [
    ...(declared && !isAllowed
      ? [`the ${declared.isUntested ? 'untested change' : 'refactor'} declared by ${declared.source}`]
      : []),
    ...waivers
      .filter(({ kind }) => !isWaivable(kind, config))
      .map(({ kind, file }) => `the waiver of ${kind} in ${file}`),
  ];
  return {
    ...(isAllowed && (declared?.isUntested ? { untested: declared } : { refactor: declared })),
    subjects: commits
      .flatMap(({ parents, message }) => (parents.length > 1 ? [] : message.split('\n', 1)))
      .reverse(),
    waivers: waivers.filter(({ kind }) => isWaivable(kind, config)),
    refused: [...new Set(refused)],
  };
}
