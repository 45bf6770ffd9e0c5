import type { Change, Tree } from '../../../change/tree';
import { ancestry, withEdits, erase, eraseListed, type TextEdit } from '../../../change/edits';
import {
  compileErrors,
  errorsByFile,
  missingApi,
  offsetOf,
  type CompileError,
} from '../../../lab/compiled/errors';
import type { Failure, Missing } from '../../../lab/language';
import type { LoadError, TestIdentity } from '../../../lab/runners/runner';
import { withSyntax } from '../../../syntax/parser';
import { findTests } from './definitions';
import { itemsAt, outlineOf, type Item } from './items';
import { declarationsOf } from './modules';
import { isTestFile } from './sides';

const MISSING_NAME =
  /(?:cannot find(?: [\w ,]+?)?|file not found for module|unresolved imports?|(?:no|has no|does not have a) [\w ,]+? named|no field|undeclared type|could not find) `(?:\w+::)*(\w+)`/g;
const MISSING_IN_MANIFEST =
  /(?:does not (?:have|contain) (?:the|this|these) features?:?|contains? these features:|package ID specification|no \w+ target named|with feature) `?([\w/-]+)/;
const NOT_DOWNLOADED = /--offline was specified|you're using offline mode/;

export const namesIn = (message: string): string[] =>
  [...message.matchAll(MISSING_NAME)].map(([, name = '']) => name);

/** An error in test code, with the items around it from the outermost in. */
interface Placed {
  offset: number;
  items: Item[];
}

/** The errors that lie in test code, by file. */
async function placeInTests(errors: CompileError[], base: Tree): Promise<Map<string, Placed[]>> {
  const placed = new Map<string, Placed[]>();
  for (const [file, own] of errorsByFile(errors)) {
    const text = file.endsWith('.rs') ? await base.read(file) : undefined;
    if (text === undefined) continue;
    const [outline, isAllTests] = [await outlineOf(text), await isTestFile(file, base)];
    const all = own
      .map((error) => offsetOf(error, text, 'characters'))
      .map((offset) => ({ offset, items: itemsAt(outline, offset) }));
    placed.set(
      file,
      all.filter(({ items }) => isAllTests || items.some(({ isTest }) => isTest)),
    );
  }
  return placed;
}

export async function explain(
  { message, source, atLoad }: Failure,
  change: Change,
): Promise<Missing | undefined> {
  if (message.includes("Couldn't compile the test.")) return missingApi(namesIn(message), source);
  if (!atLoad && !message.includes('error: could not compile')) return undefined;
  if (NOT_DOWNLOADED.test(message)) {
    const cause =
      'it needs a crate that is not downloaded, and a replay installs nothing. Run "cargo fetch" once on the code from before the change, and replay';
    return { kind: 'environment', cause };
  }
  const changesManifest = change.production.some((file) => file.endsWith('Cargo.toml'));
  const wanted =
    MISSING_IN_MANIFEST.exec(message)?.[1] ??
    /failed to load manifest for dependency `([\w-]+)`/.exec(message)?.[1];
  if (wanted && changesManifest) return { kind: 'api', name: wanted };

  // Behind a wrapper that hid the run from us, errors are in the compiler's long form.
  const errors = compileErrors(message.replace(/^(error.*)\n +--> (\S+)$/gm, '$2: $1'));
  const inTests = [...(await placeInTests(errors, change.base)).values()].flat();
  if (errors.length > 0 && inTests.length === errors.length) return missingApi(namesIn(message), source);
  // Production code that fails only when built with its tests was broken by the split, and not by the bug.
  const builds = message.match(/^error: could not compile .*/gm) ?? [];
  if (builds.length === 0 || builds.some((build) => !build.includes(' test)'))) return undefined;
  return {
    kind: 'environment',
    cause: `its production code does not compile beside the new tests (${errors[0]?.text}). Commit the changes to test-only code apart, and replay`,
  };
}

/** The one name of a `use` that the error is about. */
function importedName(text: string, offset: number): Promise<TextEdit | undefined> {
  return withSyntax('rust', text, (root) => {
    const name = ancestry(root.descendantForIndex(offset)).find(({ parent }) => parent?.type === 'use_list');
    return name && eraseListed(text, name);
  });
}

async function editFor(
  { offset, items }: Placed,
  text: string,
  message: string,
): Promise<TextEdit | undefined> {
  // A type goes whole, since the tests that remain would otherwise use another type than they were written for.
  const item = items.findLast(({ type }) => !/^(field_declaration|enum_variant)$/.test(type));
  if (!item || (item.type === 'mod_item' && item.body)) return undefined;
  const name = item.type === 'use_declaration' ? await importedName(text, offset) : undefined;
  // Without a method that the base's trait has too, an implementation might fall back on the trait's default.
  const parent = items.at(-2);
  const isOverride = parent?.type === 'impl_item' && /^[^{]*\bfor\b/.test(parent.own.text);
  const { start, end } =
    isOverride && !message.includes(`\`${item.name}\` is not a member of trait`) ? parent : item;
  return name ?? erase(text, start, end);
}

export async function unblock({ message }: LoadError, base: Tree): Promise<Map<string, string>> {
  const edited = new Map<string, string>();
  for (const [file, errors] of await placeInTests(compileErrors(message), base)) {
    const text = (await base.read(file)) ?? '';
    const edits = (await Promise.all(errors.map((error) => editFor(error, text, message)))).filter(
      (edit) => edit !== undefined,
    );
    if (edits.length > 0) edited.set(file, withEdits(text, edits));
  }
  return edited;
}

export async function newHomeOf(
  { file, titles }: TestIdentity,
  { base, candidate }: Change,
): Promise<string | undefined> {
  const homes = [file, ...(await declarationsOf(file, candidate)).map((each) => each.file)];
  const absent = homes.find((home) => candidate.files.has(home) && !base.files.has(home));
  if (absent) return absent;
  const counts = await Promise.all(
    [base, candidate].map(async (tree) => {
      const tests = await findTests(file, (await tree.read(file)) ?? '');
      return tests.filter((test) => test.titles.at(-1) === titles.at(-1)).length;
    }),
  );
  return (counts[0] ?? 0) < (counts[1] ?? 0) ? 'the code that it is written in' : undefined;
}
