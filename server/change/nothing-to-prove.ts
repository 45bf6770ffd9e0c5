// The changes to production files that no test is expected to back.
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { log } from '../platform/log';
import { globMatcher, type Config } from '../project/config';
import type { ChangedFile } from '../protocol/replay';
import { isPackageList, isSample, isTooling } from './files';
import { essentialRows, isVersionBump, usedImports, withoutReleases } from './hunks/inert';
import { changesBetween, meaningOfRows, tokensOf, type RowChange } from './hunks/rows';
import { isInert } from './hunks/wiring';
import { removedNames, usesAny } from './removed-api';
import { CLASS, functionsLackingIn, inlineTestsIn } from './source/functions';
import type { SourceParser } from './source/parser';
import type { Node, ParsedFile } from './source/tree';
import { changesProduction } from './split';
import type { Change } from './tree';

type Trees = Pick<Change, 'base' | 'candidate'>;

const ASSET =
  /\.(css|s[ac]ss|less|styl|svg|png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|eot|mp[34]|wav|ogg|webm|pdf|pot?|mo|mkd|mdown|pod|tex|\d)$/i;
const TYPES = /\.(d\.[cm]?ts|pyi)$|(^|\/)py\.typed$/;

type Table = Record<string, unknown>;

/** The files that an entry leads to, each with its conditions. Declarations of types load no code. */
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

/** Whether these tokens are whole functions or classes that are gone. Without an override, its callers get other code. */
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

/** The reason for each such file. */
export async function filesWithNothingToProve(
  parser: SourceParser,
  trees: Trees,
  changes: ChangedFile[],
  config: Config,
): Promise<Map<string, string>> {
  const isNamedProduction = globMatcher(config.production);
  const production = changes.filter(changesProduction).map((change) => change.path);
  let gone: Promise<Set<string>> | undefined;
  const removedWithTests = async (): Promise<Set<string>> =>
    (await removesTests(trees, changes)) ? removedNames(parser, { ...trees, production }) : new Set();

  async function reasonInCode(base: ParsedFile | undefined, source: ParsedFile): Promise<string | undefined> {
    const rowsIn = (file: ParsedFile | undefined): RowChange['added'] =>
      file ? essentialRows(file, inlineTestsIn(file)) : [];
    const [before, after] = [rowsIn(base), rowsIn(source)];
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
      if (isTooling(file) || isSample(file)) return 'tooling, samples or benchmarks';
      if (ASSET.test(file) || TYPES.test(file)) return 'styles, assets or types';
    }
    const [was, is] = [trees.base.files.get(file), trees.candidate.files.get(file)];
    if (!is) return 'removed code';
    if (was && was.mode !== is.mode) return undefined;
    const [before, after = ''] = [await trees.base.read(file), await trees.candidate.read(file)];
    if (keepsEntryPoints(file, [before, after])) return 'package settings';
    const [base, source] = [await parser.parse(file, before), await parser.parse(file, after)];
    if (source && (base || !was)) return reasonInCode(base, source);
    return before !== undefined && before !== after && withoutReleases(before) === withoutReleases(after)
      ? 'a version number'
      : undefined;
  }

  const reasons = new Map<string, string>();
  for (const file of production) {
    const reason = await reasonFor(file);
    if (reason) reasons.set(file, reason);
    log('review', `${file} ${reason ? `leaves nothing to prove: ${reason}` : 'needs a test'}.`);
  }
  return reasons;
}
