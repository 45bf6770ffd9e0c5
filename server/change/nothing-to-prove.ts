// The changes to production files that no test is expected to back.
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { log } from '../platform/log';
import { globMatcher, type Config } from '../project/config';
import type { ObjectStore } from '../project/store';
import type { ChangedFile } from '../protocol/replay';
import { isBuildSettings, isPackageList } from './files';
import { essentialRows, isVersionBump, isVersionBumpInText, usedImports } from './hunks/inert';
import { changesBetween, meaningOfRows, tokensOf, type RowChange } from './hunks/rows';
import { isInert } from './hunks/wiring';
import { removedNames, usesAny } from './removed-api';
import { CLASS, functionsLackingIn } from './source/functions';
import { SourceParser } from './source/parser';
import type { Node, ParsedFile } from './source/tree';
import { changesProduction, splitChange, type SplitRules } from './split';
import { treeOf, type Change } from './tree';

type Trees = Pick<Change, 'base' | 'candidate'>;

const TYPES = /\.(d\.[cm]?ts|pyi)$|(^|\/)py\.typed$/;

type Table = Record<string, unknown>;

/** The files that an entry point resolves to, each with its conditions. Type declarations are left out. */
function targetsOf(entry: unknown, route = ''): string[] {
  if (typeof entry !== 'object' || !entry)
    return TYPES.test(String(entry)) ? [] : [`${route} ${JSON.stringify(entry)}`];
  return Object.entries(entry).flatMap(([key, inner]) =>
    targetsOf(inner, key === 'default' ? route : `${route} ${key}`),
  );
}

/** The keys of a manifest that decide which code runs. */
const MANIFESTS: Record<string, (text: string) => unknown[]> = {
  'package.json': (text) =>
    ['main', 'module', 'browser', 'exports', 'imports', 'bin', 'type'].map((key) =>
      targetsOf((JSON.parse(text) as Table)[key]),
    ),
  'pyproject.toml': (text) =>
    ['scripts', 'gui-scripts', 'entry-points'].map(
      (key) => (parseToml(text).project as Table | undefined)?.[key],
    ),
  'Cargo.toml': (text) => [(parseToml(text).features as Table | undefined)?.default],
};

function keepsEntryPoints(file: string, texts: (string | undefined)[]): boolean {
  const read = MANIFESTS[path.posix.basename(file)];
  try {
    return read !== undefined && new Set(texts.map((text) => JSON.stringify(read(text ?? '')))).size === 1;
  } catch {
    return false;
  }
}

function onlyRemoves({ removed, added }: RowChange): boolean {
  const left = tokensOf(removed).map(({ text }) => text);
  return tokensOf(added).every((token) => isInert(token) && left.includes(token.text));
}

/** Whether these tokens are whole functions or classes that were removed. Removing an override changes behaviour. */
function areGoneDefinitions(tokens: Node[], base: ParsedFile, source: ParsedFile): boolean {
  const classes = base.nodes.filter(
    (node) => node.isNamed && CLASS.test(node.type) && tokens.includes(node.tokens[0] ?? node),
  );
  const functions = functionsLackingIn(source, base).filter(
    ({ node, name, owner }) =>
      !(owner && /^__|^constructor$/.test(name)) &&
      !/\b(extends|implements|for)\b|\(/.test(node.above(CLASS)?.text.split(/[{:]/)[0] ?? ''),
  );
  return tokens.every(
    (token) =>
      isInert(token) ||
      [...classes, ...functions].some(({ start, end }) => start <= token.start && token.start < end),
  );
}

async function removesTests({ base, candidate }: Trees, changes: ChangedFile[]): Promise<boolean> {
  for (const { path: file } of changes.filter(({ side }) => side === 'test' || side === 'both'))
    if (((await candidate.read(file))?.length ?? 0) < ((await base.read(file))?.length ?? 0)) return true;
  return false;
}

/** Maps each file whose change needs no test to the reason. */
export async function filesWithNothingToProve(
  parser: SourceParser,
  trees: Trees,
  changes: ChangedFile[],
  config: Config,
): Promise<Map<string, string>> {
  const isNamedProduction = globMatcher(config.production);
  const production = changes
    .filter((each) => changesProduction(each) || each.mayBeRead)
    .map(({ path }) => path);
  let gone: Promise<Set<string>> | undefined;
  const removedWithTests = async (): Promise<Set<string>> =>
    (await removesTests(trees, changes)) ? removedNames(parser, { ...trees, production }) : new Set();

  async function reasonInCode(base: ParsedFile | undefined, source: ParsedFile): Promise<string | undefined> {
    const [before, after] = [base ? essentialRows(base) : [], essentialRows(source)];
    if (!base) return after.length === 0 ? 'no code' : undefined;
    if (usedImports(base, after) !== usedImports(source, after)) return undefined;
    const changed = meaningOfRows(before) === meaningOfRows(after) ? [] : changesBetween(before, after);
    if (changed.length === 0) return 'comments, formatting, types, logging or unused imports';
    const edits = changed.filter(({ removed, added }) => !isVersionBump(removed, added));
    if (edits.length === 0) return 'a version number';
    if (!edits.every(onlyRemoves)) return undefined;
    for (const tokens of edits.map(({ removed }) => tokensOf(removed)))
      if (!areGoneDefinitions(tokens, base, source) && !usesAny(tokens, await (gone ??= removedWithTests())))
        return undefined;
    return 'removed code';
  }

  async function reasonFor(file: string): Promise<string | undefined> {
    if (isPackageList(file)) return 'a list of dependencies';
    if (!isNamedProduction(file)) {
      if (isBuildSettings(file)) return 'build settings';
      if (TYPES.test(file)) return 'types';
    }
    const [was, is] = [trees.base.files.get(file), trees.candidate.files.get(file)];
    if (!is) return 'removed code';
    if (was && was.mode !== is.mode) return undefined;
    const [before, after = ''] = [await trees.base.read(file), await trees.candidate.read(file)];
    if (keepsEntryPoints(file, [before, after])) return 'package settings';
    const [base, source] = [await parser.parse(file, before), await parser.parse(file, after)];
    if (source && (base || !was)) return reasonInCode(base, source);
    return before !== undefined && isVersionBumpInText(before, after) ? 'a version number' : undefined;
  }

  const reasons = new Map<string, string>();
  for (const file of production) {
    const reason = await reasonFor(file);
    if (reason) reasons.set(file, reason);
    log('review', `${file} ${reason ? `leaves nothing to prove: ${reason}` : 'needs a test'}.`);
  }
  return reasons;
}

/** The files that differ between two commits. A production file whose change needs no test counts as `other`. */
export async function changesToProve(
  store: ObjectStore,
  earlier: string,
  later: string,
  rules: SplitRules,
): Promise<ChangedFile[]> {
  const { changes } = await splitChange(store, earlier, later, rules);
  const [before, after] = await Promise.all([store.files(earlier), store.files(later)]);
  const trees = { base: treeOf(store, before), candidate: treeOf(store, after) };
  const parser = new SourceParser(rules.languages);
  const reasons = await filesWithNothingToProve(parser, trees, changes, rules.config);
  return changes.map((change) => {
    const why = reasons.get(change.path);
    const side = change.side === 'both' ? 'test' : 'other';
    return why ? { ...change, side, why, mayBeRead: undefined } : change;
  });
}
