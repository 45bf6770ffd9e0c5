import { inertByName, isTooling } from '../../change/files';
import { hasGeneratedHeader } from '../../change/generated';
import { testFolderOf } from '../../change/sides';
import { functionAround, inlineTestsIn } from '../../change/source/functions';
import type { LiteralValue } from '../../change/source/literals';
import { SourceParser } from '../../change/source/parser';
import type { ParsedFile } from '../../change/source/tree';
import { changesProduction, isTestFile, splitChange } from '../../change/split';
import { treeOf } from '../../change/tree';
import { escapeRegExp } from '../../platform/text';
import { globMatcher, type Config } from '../../project/config';
import { filesMatching } from '../../project/name-index';
import { secretsInChange } from '../../project/redaction';
import type { ObjectStore } from '../../project/store';
import type { Finding } from '../../protocol/findings';
import type { ChangedFile } from '../../protocol/replay';
import { redactorFor, redactStrings } from '../../shell/secrets';
import type { Suspicion } from '../findings';
import type { ReviewLanguage } from '../language';
import { findLoosenedChecks } from '../loosened';
import { allowedOf, applyWaivers, commentWaivers } from '../waivers';
import { examplesIn } from './examples';
import { constantBodies, findAlwaysEqual, findConstantBodies, findReadsOfTests } from './fitted';
import { findPlaceholders } from './placeholder';
import { findSpecialCases, suspectShortcuts } from './special-case';
import { findSwallowedErrors } from './swallowed-error';
import { findTestDetection } from './under-test';

const TEST_FILES_SEARCHED = 40;

interface EditedFile {
  /** From the project's root, with `/`. */
  file: string;
  /** Undefined for a new file. */
  base: string | undefined;
  text: string;
  config?: Config;
  /** The texts of the tests that it may be fitted to, by path. */
  tests?: ReadonlyMap<string, string>;
}

/** Lookups in the rest of the project. They are made only when a file looks suspicious. */
interface ProjectLookups {
  parser: SourceParser;
  /** The tests that may call these functions or expect these values. */
  testsFor(
    suspects: { name?: string; outputs: LiteralValue[] }[],
  ): Promise<Iterable<[string, string | undefined]>>;
  testFiles(): Promise<string[]>;
}

const withoutProbe = ({ probe, ...finding }: Suspicion): Finding => finding;

async function review({ file, base, text }: EditedFile, project: ProjectLookups): Promise<Suspicion[]> {
  const { parser } = project;
  const source =
    !hasGeneratedHeader(base || text) && text !== base ? await parser.parse(file, text) : undefined;
  if (!source) return [];
  const earlier = await parser.parse(file, base);
  if (base !== undefined && !earlier) return [];
  const findings = [
    ...findPlaceholders(earlier, source),
    ...findSwallowedErrors(earlier, source),
    ...findTestDetection(earlier, source),
    ...findAlwaysEqual(earlier, source),
    ...(isTooling(file) ? [] : await findReadsOfTests(earlier, source, () => project.testFiles())),
    ...(await specialCasesIn(earlier, source, project)),
  ];
  const tests = inlineTestsIn(source).map(({ span }) => span);
  return findings
    .filter(({ line }) => !tests.some((test) => test.line <= line && line <= test.endLine))
    .sort((a, b) => a.line - b.line);
}

async function specialCasesIn(
  base: ParsedFile | undefined,
  source: ParsedFile,
  project: ProjectLookups,
): Promise<Finding[]> {
  const [shortcuts, constants] = [suspectShortcuts(base, source), constantBodies(base, source)];
  const suspects = [
    ...shortcuts.map(({ use, outputs }) => ({ name: functionAround(use)?.name, outputs })),
    ...constants.map(({ fn, outputs }) => ({ name: fn.name, outputs })),
  ];
  if (suspects.length === 0) return [];
  let examples = examplesIn(source, false);
  for (const [file, text] of await project.testsFor(suspects)) {
    const test = await project.parser.parse(file, text);
    if (test?.rules === source.rules) examples = examples.concat(examplesIn(test, file !== source.file));
  }
  return [...findSpecialCases(base, shortcuts, examples), ...findConstantBodies(constants, examples)];
}

/** The findings that one file's syntax gives on its changed lines. Nothing is run or read. */
export async function reviewFile(
  languages: readonly ReviewLanguage[],
  edited: EditedFile,
): Promise<Finding[]> {
  const { file, config = {}, tests = new Map<string, string>() } = edited;
  const alone = { files: new Map(), read: () => Promise.resolve(undefined) };
  const isInert = inertByName(file, true) !== undefined && !globMatcher(config.production)(file);
  if (isInert || globMatcher(config.ignore)(file) || (await isTestFile(file, alone, { languages, config })))
    return [];
  const findings = await review(edited, {
    parser: new SourceParser(languages),
    testsFor: () => Promise.resolve(tests),
    testFiles: () => Promise.resolve([...tests.keys()]),
  });
  return applyWaivers(findings.map(withoutProbe), allowedOf(commentWaivers(file, edited.text), config))
    .findings;
}

/** The same over all that differs between two commits of the store. `split` saves sorting the files again. */
export async function findSuspicions(
  languages: readonly ReviewLanguage[],
  store: ObjectStore,
  baseCommit: string,
  candidateCommit: string,
  config: Config,
  split?: ChangedFile[],
): Promise<Suspicion[]> {
  const changes =
    split ?? (await splitChange(store, baseCommit, candidateCommit, { languages, config })).changes;
  const [before, after] = await Promise.all([store.files(baseCommit), store.files(candidateCommit)]);
  const parser = new SourceParser(languages);
  const project: ProjectLookups = {
    parser,
    async testsFor(suspects) {
      const names = new Set(suspects.flatMap(({ name }) => name ?? []));
      const clues = [
        ...names,
        ...suspects.flatMap(({ outputs }) =>
          outputs.filter((value) => typeof value === 'string' && /^[\w .@/-]{4,}$/.test(value)),
        ),
      ];
      const patterns = clues.slice(0, 50).map((clue) => escapeRegExp(String(clue)));
      const users = await filesMatching(store, candidateCommit, patterns);
      const tests = new Set(changes.filter(({ side }) => side === 'test').map(({ path }) => path));
      for (const file of users)
        if (await isTestFile(file, treeOf(store, after), { languages, config })) tests.add(file);
      const files = [...tests].filter(parser.languageOf).slice(0, TEST_FILES_SEARCHED);
      const texts = await store.read(files.map((file) => after.get(file)));
      return files.map((file, at) => [file, texts[at]]);
    },
    testFiles() {
      const isProduction = globMatcher(config.production);
      const sides = new Map(changes.map(({ path, side }) => [path, side]));
      const isTests = (file: string): boolean =>
        sides.has(file) ? sides.get(file) === 'test' : testFolderOf(file)?.certain === true;
      return Promise.resolve([...after.keys()].filter((file) => isTests(file) && !isProduction(file)));
    },
  };

  const isIgnored = globMatcher(config.ignore);
  const edited = changes.filter(
    (change) =>
      changesProduction(change) &&
      !change.isGenerated &&
      parser.languageOf(change.path) &&
      !isIgnored(change.path),
  );
  await store.read(
    changes
      .filter(({ path }) => parser.languageOf(path))
      .flatMap(({ path }) => [before.get(path), after.get(path)]),
  );
  const findings: Finding[] = [];
  for (const { path: file } of edited) {
    const [base, text] = await store.read([before.get(file), after.get(file)]);
    if (text !== undefined) findings.push(...(await review({ file, base, text }, project)));
  }
  const trees = { base: treeOf(store, before), candidate: treeOf(store, after) };
  const fresh = await withoutMoved(
    findings,
    edited.map(({ path }) => path),
    (file) => store.read([before.get(file), after.get(file)]),
  );
  const loosened = await findLoosenedChecks(
    parser,
    trees,
    changes.filter(({ path, isGenerated }) => !isGenerated && !isIgnored(path)),
  );
  const all = [...fresh, ...loosened];
  if (all.length === 0) return all;
  return redactStrings(all, redactorFor('', {}, secretsInChange(store.repository.root, changes)));
}

export async function reviewSyntax(...change: Parameters<typeof findSuspicions>): Promise<Finding[]> {
  return (await findSuspicions(...change)).map(withoutProbe);
}

/** Code that came from another file of the change, as in a rename, is not added. */
async function withoutMoved(
  findings: Finding[],
  files: string[],
  read: (file: string) => Promise<(string | undefined)[]>,
): Promise<Finding[]> {
  if (findings.length === 0) return findings;
  const linesOf = (text = ''): string[] => text.split('\n').map((line) => line.trim());
  const removed = new Map<string, Set<string>>();
  for (const file of files) {
    const [base, text] = await read(file);
    const kept = new Set(linesOf(text));
    removed.set(file, new Set(linesOf(base).filter((line) => !kept.has(line))));
  }
  const fresh: Finding[] = [];
  for (const finding of findings) {
    const lines = linesOf((await read(finding.file))[1])
      .slice(finding.line - 1, finding.line + 1)
      .filter((line) => /\w/.test(line));
    const isMoved = [...removed].some(
      ([file, gone]) => file !== finding.file && lines.every((line) => gone.has(line)),
    );
    if (!isMoved) fresh.push(finding);
  }
  return fresh;
}
