import { globMatcher, type Config } from '../project/config';
import { differingPaths, textEntry, type FileEntry, type FileSet, type ObjectStore } from '../project/store';
import type { ChangedFile, Side } from '../protocol/replay';
import { languageOf, loadAll, supportFor, type ChangeLanguage } from './language';
import { isProse, mayServeTests, testFolderOf } from './sides';
import { type Tree, treeOf } from './tree';
import { importersOf, mentionersOf } from './usage';

/** Each search reads the whole project, and a change that adds more such files than this is not about them. */
const MOST_SEARCHES = 20;

export interface SplitRules {
  languages: readonly ChangeLanguage[];
  config: Config;
  /** The user's corrections, by path. */
  overrides?: Record<string, Side>;
  /** Files that the command names. Those that are new are its own scripts. */
  commandFiles?: ReadonlySet<string>;
  /** Files in which a runner found tests. */
  testFiles?: ReadonlySet<string>;
}

export interface Split {
  changes: ChangedFile[];
  /** The earlier commit with the candidate's test side. */
  files: FileSet;
}

type Placement = Pick<ChangedFile, 'side' | 'why'>;

export const changesProduction = ({ side }: ChangedFile): boolean => side === 'production' || side === 'both';

class Splitter {
  private searches = 0;
  private readonly isConfiguredTest: (file: string) => boolean;
  private readonly isConfiguredProduction: (file: string) => boolean;

  constructor(
    private readonly store: ObjectStore,
    private readonly candidateCommit: string,
    private readonly candidate: Tree,
    private readonly earlier: Tree,
    private readonly rules: SplitRules,
  ) {
    this.isConfiguredTest = globMatcher(rules.config.test);
    this.isConfiguredProduction = globMatcher(rules.config.production);
  }

  private isCode = (file: string): boolean => languageOf(this.rules.languages, file) !== undefined;

  /** Nothing for a file that no rule claims, which is production unless it holds both sides. */
  async place(file: string, isNew: boolean): Promise<Placement | undefined> {
    const { overrides = {}, commandFiles, testFiles } = this.rules;
    const chosen = Object.hasOwn(overrides, file) ? overrides[file] : undefined;
    if (chosen) return { side: chosen, why: 'moved here by hand' };
    if (this.isConfiguredProduction(file)) return { side: 'production', why: 'named in probative.json' };
    if (this.isConfiguredTest(file)) return { side: 'test', why: 'named in probative.json' };

    const convention = await this.conventionFor(file, isNew);
    if (convention) return { side: 'test', why: convention };
    const folder = convention === false ? undefined : testFolderOf(file);
    if (folder) {
      const user = folder.certain || testFiles?.has(file) ? undefined : await this.productionUserOf(file);
      return user
        ? { side: 'production', why: `used by ${user}` }
        : { side: 'test', why: `in a ${folder.name} folder` };
    }
    if (isNew && commandFiles?.has(file)) return { side: 'test', why: 'a new file that the command runs' };
    if (isProse(file)) return { side: 'other', why: 'prose or housekeeping' };
    return isNew && (await this.servesTestsAlone(file))
      ? { side: 'test', why: 'only tests use it' }
      : undefined;
  }

  private async conventionFor(file: string, isNew: boolean): Promise<string | false | undefined> {
    for (const { sides } of await loadAll(this.rules.languages)) {
      const reason = await sides?.testSideReason?.(file, this.candidate, isNew, this.earlier);
      if (reason !== undefined) return reason;
    }
    return undefined;
  }

  private async productionAmong(files: string[]): Promise<string | undefined> {
    for (const file of files)
      if (!testFolderOf(file) && !(await this.conventionFor(file, false))) return file;
    return undefined;
  }

  /** A folder named `fixtures` or `testing` may be part of the product. It is, if production code imports from it. */
  private async productionUserOf(file: string): Promise<string | undefined> {
    if (/^tests?\//.test(file)) return undefined;
    return this.productionAmong(
      (await importersOf(this.store, this.candidateCommit, file)).filter(this.isCode),
    );
  }

  /** New data or a new helper, away from the source, is the tests' if they name it and production does not. */
  private async servesTestsAlone(file: string): Promise<boolean> {
    const isCode = this.isCode(file);
    if (!mayServeTests(file, isCode) || (this.searches += 1) > MOST_SEARCHES) return false;
    const found = await (isCode ? importersOf : mentionersOf)(this.store, this.candidateCommit, file);
    const users = found.filter(this.isCode);
    return users.length > 0 && (await this.productionAmong(users)) === undefined;
  }

  /** The earlier entry with the candidate's test parts, for a file that no rule claims. */
  async merge(
    file: string,
    earlier: FileEntry | undefined,
  ): Promise<Placement & { entry: FileEntry | undefined }> {
    const { sides } = (await supportFor(this.rules.languages, file)) ?? {};
    const later = this.candidate.files.get(file);
    if (sides?.mayHoldBothSides?.(file) && sides.mergeTestSide) {
      const [before, after] = await this.store.read([earlier, later]);
      const merged = await sides.mergeTestSide(file, before, after);
      if (merged === after && before !== after)
        return { side: 'test', why: 'only its test parts changed', entry: later };
      if (merged !== before) {
        const entry = merged === undefined ? undefined : textEntry(merged, (later ?? earlier)?.mode);
        return { side: 'both', why: 'its test parts travel to the base', entry };
      }
    }
    if (
      this.rules.testFiles?.has(file) &&
      !sides?.holdsProduction?.((await this.candidate.read(file)) ?? '')
    ) {
      return { side: 'test', why: 'the runner found tests in it', entry: later };
    }
    return { side: 'production', why: 'no test convention applies', entry: earlier };
  }
}

/** Sorts the differences between two commits into sides, and gives the earlier one with the later one's test side. */
export async function splitChange(
  store: ObjectStore,
  earlierCommit: string,
  candidateCommit: string,
  rules: SplitRules,
): Promise<Split> {
  const [earlier, candidate] = await Promise.all([store.files(earlierCommit), store.files(candidateCommit)]);
  const splitter = new Splitter(
    store,
    candidateCommit,
    treeOf(store, candidate),
    treeOf(store, earlier),
    rules,
  );
  const files = new Map(earlier);
  const changes: ChangedFile[] = [];
  const paths = differingPaths(earlier, candidate);
  const mixed: string[] = [];
  for (const file of paths)
    if ((await supportFor(rules.languages, file))?.sides?.mayHoldBothSides?.(file)) mixed.push(file);
  // One call of git for all the texts that merging will ask for.
  await store.read(mixed.flatMap((file) => [earlier.get(file), candidate.get(file)]));
  for (const file of paths) {
    const placement = await splitter.place(file, !earlier.has(file));
    const { side, why, entry } = placement
      ? { ...placement, entry: (placement.side === 'test' ? candidate : earlier).get(file) }
      : await splitter.merge(file, earlier.get(file));
    if (entry) files.set(file, entry);
    else files.delete(file);
    changes.push({
      path: file,
      status: earlier.has(file) ? (candidate.has(file) ? 'modified' : 'deleted') : 'added',
      side,
      why,
    });
  }
  return { changes, files };
}

/** Whether a file, changed or not, is on the test side by its name and place. */
export async function isTestFile(
  file: string,
  tree: Tree,
  { config, languages }: SplitRules,
): Promise<boolean> {
  if (globMatcher(config.production)(file)) return false;
  if (globMatcher(config.test)(file)) return true;
  for (const { sides } of await loadAll(languages)) {
    const reason = await sides?.testSideReason?.(file, tree, false, tree);
    if (reason !== undefined) return reason !== false;
  }
  return testFolderOf(file) !== undefined;
}
