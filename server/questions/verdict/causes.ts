import { languageOf, loadAll, supportFor } from '../../change/language';
import type { Change } from '../../change/tree';
import { escapeRegExp } from '../../platform/text';
import type { Failure, Missing, ReplayLanguage } from '../../lab/language';
import { headline } from '../../lab/results';

/** Why a test fails on another state than the candidate. Only `behaviour` can be evidence. */
export type FailureCause =
  { kind: 'behaviour' } | { kind: 'new-api'; missing?: string } | { kind: 'environment'; why: string };

type Languages = readonly ReplayLanguage[];

const MISSING_FILE =
  /(?:ENOENT|No such file or directory|can't open file|NoSuchFileException|FileNotFound\w+)\b/i;
const MISSING_PROGRAM = /(?:^|: )([\w./-]+): (?:command )?not found$/m;
/** Errors of code that did load and run. */
const RUN_TIME_ERROR =
  /^(E +)?\s*(Assertion|Type|Range|Value|Key|Index|ZeroDivision)Error\b(?! \[ERR_(?!ASSERTION))/m;
const EXHAUSTED =
  /\b(ENOSPC|No space left on device|EADDRINUSE|[Aa]ddress already in use|EMFILE|Cannot allocate memory)\b/;

/** Whether a test got a wrong answer, as against missing a file, a service or a setting. */
export const isAssertionFailure = (message?: string): boolean =>
  /assert|expect|\b(want|got)\b/i.test(headline(message));

/** The lines of production that the candidate has and the other state lacks, file by file. */
async function addedLines(change: Change, languages: Languages): Promise<string[]> {
  const added: string[] = [];
  for (const file of change.production.filter((each) => languageOf(languages, each))) {
    const before = new Set((await change.base.read(file))?.split(/\r?\n/));
    added.push(
      (await change.candidate.read(file))
        ?.split(/\r?\n/)
        .filter((line) => !before.has(line))
        .join('\n') ?? '',
    );
  }
  return added;
}

/** `x.name(…)` uses a name. `name` on its own, `x.name = …` and `x.name: T = …` may define it. */
async function definesName(change: Change, languages: Languages, name: string): Promise<boolean> {
  const word = escapeRegExp(name);
  const definition = new RegExp(String.raw`(?<![\w$.])${word}(?![\w$])|\.${word}\s*(:[^=\n]+)?=(?!=)`);
  return (await addedLines(change, languages)).some((lines) => definition.test(lines));
}

const addedFiles = (change: Change): string[] =>
  change.production.filter((file) => !change.base.files.has(file));

function addsModule(change: Change, module: string): boolean {
  const ending = new RegExp(String.raw`(^|/)${escapeRegExp(module)}(\.[\w.]+|/.*)?$`);
  return addedFiles(change).some((file) => ending.test(file));
}

async function causeOfMissing(
  missing: Missing,
  failure: Failure,
  change: Change,
  languages: Languages,
): Promise<FailureCause | undefined> {
  switch (missing.kind) {
    case 'nothing':
      return { kind: 'behaviour' };
    case 'api':
      return { kind: 'new-api', missing: missing.name };
    case 'environment':
      return { kind: 'environment', why: missing.cause };
    case 'module':
      if (addsModule(change, missing.path)) return { kind: 'new-api', missing: missing.shown };
      return {
        kind: 'environment',
        why: `it cannot find ${missing.shown}, which the change does not add. If the change removed a dependency, install it again and replay`,
      };
    case 'name': {
      // A name that production code trips over, and that the test never mentions, is the bug itself.
      const testText = (await change.candidate.read(failure.file)) ?? failure.source;
      const isAskedFor =
        testText === undefined ||
        new RegExp(String.raw`(?<![\w$])${escapeRegExp(missing.name)}(?![\w$])`).test(testText);
      return isAskedFor && (await definesName(change, languages, missing.name))
        ? { kind: 'new-api', missing: missing.name }
        : undefined;
    }
  }
}

export async function causeOf(failure: Failure, change: Change, languages: Languages): Promise<FailureCause> {
  const { message } = failure;
  const exhausted = EXHAUSTED.exec(message)?.[0];
  if (exhausted)
    return { kind: 'environment', why: `the machine got in its way (${exhausted}). Free that and replay` };

  const own = await supportFor(languages, failure.file);
  for (const { failures } of own?.failures?.explain ? [own] : await loadAll(languages)) {
    const missing = await failures?.explain?.(failure, change);
    const cause = missing && (await causeOfMissing(missing, failure, change, languages));
    if (cause) return cause;
  }

  const missingLines = message
    .split('\n')
    .filter((line) => MISSING_FILE.test(line) || MISSING_PROGRAM.test(line));
  const wanted = addedFiles(change).find((file) =>
    missingLines.some((line) => line.includes(file.split('/').slice(-2).join('/'))),
  );
  if (wanted) return { kind: 'new-api', missing: wanted };
  const program =
    /exit status 127\)$/.test(message) || failure.atLoad ? MISSING_PROGRAM.exec(message)?.[1] : undefined;
  if (program)
    return {
      kind: 'environment',
      why: `${program} was not found. Check that it is on the PATH that the replay gets`,
    };

  if (!failure.atLoad) return { kind: 'behaviour' };
  // No test's body has run, so this is no evidence. It only shows that the tests need the change.
  const culprit = change.production.find(
    (file) =>
      change.base.files.has(file) &&
      languageOf(languages, file) &&
      !file.endsWith('.json') &&
      message.includes(file),
  );
  if (culprit || RUN_TIME_ERROR.test(message))
    return { kind: 'new-api', missing: `a version of ${culprit ?? 'the code'} that loads` };
  return {
    kind: 'environment',
    why: `its code does not load there (${headline(message)}). If a changed file is part of the tests, list it under "test" in probative.json, and replay`,
  };
}
