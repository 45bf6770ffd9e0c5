// New code that only its tests use. A mention anywhere else counts as a use, since a false warning is worse than a miss.
import path from 'node:path';
import { hasGeneratedHeader } from '../../change/generated';
import { isInert } from '../../change/hunks/wiring';
import { isNamedLikeTests } from '../../change/sides';
import { attributesOf, CLASS, functionsIn, inlineTestsIn, isFunction } from '../../change/source/functions';
import { bindingsIn } from '../../change/source/names';
import type { SourceParser } from '../../change/source/parser';
import type { Node, ParsedFile } from '../../change/source/tree';
import { changesProduction } from '../../change/split';
import type { Change } from '../../change/tree';
import { mayUseFile, type Mention } from '../../change/usage';
import type { Finding } from '../../protocol/findings';
import type { ChangedFile } from '../../protocol/replay';
import { findingAt } from '../findings';
import type { ReviewLanguage, ReviewRules } from '../language';
import { findUnreadOptions } from './options';
import type { UseFinder } from './uses';

const MOST_NEIGHBOURS = 8;
/** Such code is written for the tests on purpose. */
const FOR_TESTS = /test|mock|fake|stub|fixture|^_*(reset|clear)/i;
const IMPORTS = /\b(import|from|require)\b/;
/** A module that is taken as a whole may have any of its names called. */
const TAKES_WHOLE = /(import|export) \*|\bimport\(|import_module|getattr|^(?!.*\} *= *require).*require\(/;
const RUNS_BY_ITSELF = /^#!|__main__|require\.main|import\.meta\.(main|url)/;

interface Project extends Pick<Change, 'base' | 'candidate'> {
  parser: SourceParser<ReviewLanguage>;
  findUses: UseFinder;
}

/** A top-level function, class or constant. */
interface Declared {
  name: Node;
  whole: Node;
}

const stemOf = (file: string): string => path.posix.parse(file).name;
const isPackageRoot = (file: string): boolean => /^(index|__init__|__main__)$/.test(stemOf(file));

/** What has a decorator or an attribute is left out, since that may register it. So are methods. */
function declaredIn(source: ParsedFile | undefined): Declared[] {
  if (!source) return [];
  const all = [
    ...functionsIn(source).flatMap(({ nameNode, node, owner }) =>
      owner || node.type.startsWith('method') || node.parent?.type === 'pair'
        ? []
        : { name: nameNode, whole: node },
    ),
    ...source.nodes.flatMap((whole) =>
      whole.isNamed && /^class_de/.test(whole.type) ? { name: whole.child('name'), whole } : [],
    ),
    ...bindingsIn(source.root).flatMap(({ name, node }) =>
      /^[A-Z][A-Z_\d]+$/.test(name)
        ? { name: node.tokens.find(({ text }) => text === name), whole: node }
        : [],
    ),
  ];
  const tests = inlineTestsIn(source);
  return all.flatMap(({ name, whole }) => {
    const isNested = whole.above(
      (each) => isFunction(each) || (each.isNamed && CLASS.test(each.type)) || tests.includes(each),
    );
    const isMarked =
      [whole, whole.parent].some((each) => each?.children[0]?.type === 'decorator') ||
      attributesOf(whole).length > 0;
    const token = name?.tokens.at(-1);
    const isPlain =
      name && /^((module\.)?exports\.)?[\w$]+$/.test(name.text) && whole.previous?.type !== 'default';
    return token && isPlain && !isNested && !isMarked && !tests.includes(whole) ? { name: token, whole } : [];
  });
}

/** Whether its own file uses it, other than in itself, in a list of exports or in a test. */
function isUsedAtHome({ name, whole }: Declared): boolean {
  const { source } = name;
  const tests = inlineTestsIn(source);
  return source.nodes.some(
    (node) =>
      node.children.length === 0 &&
      node !== name &&
      node.text.includes(name.text) &&
      node.text.split(/[^\w$]/).includes(name.text) &&
      ![whole, ...tests].some((each) => each.holds(node)) &&
      (!isInert(node) || /\b(as|default)\b|:|^module\.exports = \w/.test(node.parent?.text ?? '')),
  );
}

/** A line that only imports the name does not use it. */
function isUse({ file, text }: Mention): boolean {
  return (
    isPackageRoot(file) ||
    !/^\s*(import \{[\w\s,]+\} from|from \S+ import [\w\s,]+$|const \{[\w\s,]+\} = require)/.test(text) ||
    / as /.test(text)
  );
}

/** The other old source files in the folder of `file`. They show how the project reaches such files. */
function neighboursOf(file: string, { base, candidate }: Project): string[] {
  const { dir, ext } = path.posix.parse(file);
  const isBeside = (other: string): boolean =>
    path.posix.dirname(other) === (dir || '.') && other.endsWith(ext);
  return [...base.files.keys()]
    .filter((other) => other !== file && isBeside(other) && candidate.files.has(other))
    .filter((other) => !isNamedLikeTests(other) && !isPackageRoot(other))
    .slice(0, MOST_NEIGHBOURS);
}

async function privateAmong(declared: Declared[], { candidate }: Project): Promise<Declared[]> {
  const kept: Declared[] = [];
  for (const each of declared) {
    const rules: ReviewRules = each.name.source.rules;
    if (!FOR_TESTS.test(each.name.text) && (await rules.isPublic?.(each.name, candidate)) === false)
      kept.push(each);
  }
  return kept;
}

/** A new module that only tests import, beside old ones that the product does import. */
async function findUnusedModule(source: ParsedFile, project: Project): Promise<Finding | undefined> {
  const { file, rules, text, root } = source;
  const [stem, neighbours] = [stemOf(file), neighboursOf(file, project)];
  if (
    !rules.isInterpreted ||
    neighbours.length === 0 ||
    isPackageRoot(file) ||
    FOR_TESTS.test(stem) ||
    RUNS_BY_ITSELF.test(text)
  )
    return undefined;
  const names = declaredIn(source).filter(({ name }) => !name.text.startsWith('_'));
  const subjects = names.length > 0 ? names : [{ name: root, whole: root }];
  for (const { name } of subjects)
    if ((await (rules as ReviewRules).isPublic?.(name, project.candidate)) !== false) return undefined;
  const usesOf = await project.findUses([file, ...neighbours].map(stemOf));
  const isImported = (other: string): boolean =>
    usesOf(stemOf(other)).product.some(
      (line) => line.file !== other && line.file !== file && IMPORTS.test(line.text),
    );
  const { product, tests } = usesOf(stem);
  const others = product.filter((line) => line.file !== file);
  const test = tests.find((line) => IMPORTS.test(line.text));
  const isNamed =
    isImported(file) ||
    mayUseFile(others, file, [stem]) ||
    others.some((line) => line.text.includes(`${stem}.`) || line.text.includes(`.${stem}`));
  if (!test || isNamed || !neighbours.every(isImported)) return undefined;
  const message = `Only tests import the new module ${file} (${test.file}), so the program never runs it. Import it where it is needed.`;
  return findingAt('unused-code', subjects[0]?.name ?? root, stem, message);
}

async function findUnusedNames(
  base: ParsedFile | undefined,
  source: ParsedFile,
  project: Project,
): Promise<Finding[]> {
  const { parser, candidate, findUses } = project;
  const oldNames = new Set(base?.root.tokens.map(({ text }) => text));
  const declared = declaredIn(source);
  const fresh = (
    await privateAmong(
      declared.filter(({ name }) => !oldNames.has(name.text)),
      project,
    )
  ).filter((each) => !isUsedAtHome(each));
  if (fresh.length === 0) return [];

  const peers = declared.filter(({ name }) => oldNames.has(name.text));
  for (const file of peers.length > 0 ? [] : neighboursOf(source.file, project))
    peers.push(...declaredIn(await parser.parse(file, await candidate.read(file))));
  // With no old code beside it, nothing shows that the project is a program.
  if (peers.length === 0) return [];
  const old = (await privateAmong(peers, project)).filter((each) => !isUsedAtHome(each));
  const usesOf = await findUses([stemOf(source.file), ...[...fresh, ...old].map(({ name }) => name.text)]);
  const isUsed = ({ name }: Declared): boolean =>
    usesOf(name.text).product.some((line) => line.file !== name.source.file && isUse(line));
  // If old code beside it has no user either, such code is found by convention, or by another project.
  if (!old.every(isUsed) || usesOf(stemOf(source.file)).product.some(({ text }) => TAKES_WHOLE.test(text)))
    return [];

  return fresh.flatMap((each) => {
    const name = each.name.text;
    const isTestedInline = inlineTestsIn(source).some(({ tokens }) =>
      tokens.some(({ text }) => text === name),
    );
    const test = isTestedInline ? source.file : usesOf(name).tests[0]?.file;
    const message = `Only tests use ${name} (${test}), so the program behaves as before. Use it where it is needed, or remove it.`;
    return test && !isUsed(each) ? findingAt('unused-code', each.name, name, message) : [];
  });
}

export async function findUnusedCode(changes: ChangedFile[], project: Project): Promise<Finding[]> {
  const { parser, base, candidate, findUses } = project;
  const findings: Finding[] = [];
  const edited = changes.filter((each) => changesProduction(each) && !each.isGenerated);
  // What a moved file declares is not new.
  const gone = await Promise.all(
    edited
      .filter(({ status }) => status === 'deleted')
      .map(async ({ path: file }) => parser.parse(file, await base.read(file))),
  );
  const moved = new Set(gone.flatMap(declaredIn).map(({ name }) => name.text));
  for (const { path: file } of edited) {
    const source = await parser.parse(file, await candidate.read(file));
    if (!source || hasGeneratedHeader(source.text)) continue;
    const earlier = await parser.parse(file, await base.read(file));
    const isNew = !base.files.has(file) && !declaredIn(source).some(({ name }) => moved.has(name.text));
    const module = isNew ? await findUnusedModule(source, project) : undefined;
    const names = module ? [module] : await findUnusedNames(earlier, source, project);
    findings.push(
      ...names.filter(({ name }) => !moved.has(name)),
      ...(await findUnreadOptions(earlier, source, findUses)),
    );
  }
  return findings;
}
