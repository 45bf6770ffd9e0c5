import path from 'node:path';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import picomatch from 'picomatch';
import * as z from 'zod/mini';
import { UserError } from '../platform/errors';
import { readText } from '../platform/files';

export const CONFIG_FILE = 'probative.json';

function described<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  const optional = z.optional(schema);
  z.globalRegistry.add(optional, { description });
  return optional;
}

const strings = (): z.ZodMiniArray<z.ZodMiniString<string>> => z.array(z.string().check(z.minLength(1)));

export const FAIL_LEVELS = ['never', 'error', 'warning'] as const;
export type FailLevel = (typeof FAIL_LEVELS)[number];

export const configSchema = z.strictObject({
  $schema: z.optional(z.string()),
  version: described(z.literal(1), 'The version of this format. A file without one is version 1.'),
  test: described(
    strings(),
    'Globs of files that count as tests, and so are run on both versions of the code.',
  ),
  production: described(strings(), 'Globs of files that belong to production. They win over "test".'),
  command: described(
    z.string().check(z.minLength(1)),
    "A shell line, run at the root, for all the tests. Without it the gate finds the project's own.",
  ),
  build: described(
    z.string(),
    'A shell line, run at the root of the sandbox before each run, that rebuilds ignored output.',
  ),
  link: described(
    strings(),
    'Globs of ignored files or folders to link into the sandbox instead of copying. A replay never changes them.',
  ),
  ignore: described(strings(), 'Globs of files that get no findings.'),
  allow: described(
    strings(),
    'Package, module, symbol or flag names that are never reported. "*" stands for any text.',
  ),
  searchSeconds: described(
    z.number().check(z.positive()),
    'How long the search for the missing test may take unasked. By default 5. A runner that is slow to start needs more.',
  ),
  failOn: described(
    z.enum(FAIL_LEVELS),
    'What fails the gate: "error" (the default), "warning" as well, or "never", for advice only.',
  ),
  waivers: described(
    z.union([z.boolean(), strings()]),
    'Whether a comment or a commit trailer can waive a finding, or the kinds that it can waive. By default any.',
  ),
  refactors: described(z.boolean(), 'Whether a change can be declared a refactor. By default it can.'),
  untested: described(z.boolean(), 'Whether a change can be declared untested. By default it can.'),
  refactorSubjects: described(
    strings(),
    'Starts of commit subjects that declare a refactor, such as "refactor:" and "perf:".',
  ),
});

export type Config = z.infer<typeof configSchema>;

export class ConfigSyntaxError extends UserError {
  constructor(
    readonly line: number,
    cause: string,
  ) {
    super(`${CONFIG_FILE}, line ${line}: not valid JSON (${cause}).`);
  }
}

/** `text` is the file's content; a project without the file has an empty configuration. */
export function parseConfig(text: string | undefined): Config {
  if (!text?.trim()) return {};
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new ConfigSyntaxError(line, printParseErrorCode(errors[0].error));
  }
  const result = configSchema.safeParse(value);
  if (result.success) return result.data;
  throw new UserError(`${CONFIG_FILE}: ${result.error.issues.map(describeIssue).join('; ')}.`);
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const place = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'the file';
  if (issue.code === 'unrecognized_keys') {
    return `unknown key "${issue.keys.join('", "')}" (known: ${Object.keys(configSchema.shape).slice(1).join(', ')})`;
  }
  if (issue.path[0] === 'version') return 'this release reads version 1 only, so update Probative';
  if (issue.code === 'invalid_value') return `${place} must be one of ${issue.values.join(', ')}`;
  if (issue.code === 'too_small' && issue.origin === 'number') return `${place} must be more than 0`;
  if (issue.code === 'invalid_union') return `${place} must be true, false or a list of kinds`;
  return issue.code === 'invalid_type'
    ? `${place} must be of type ${issue.expected}`
    : `${place} must not be empty`;
}

export function readConfig(root: string): Config {
  return parseConfig(readText(path.join(root, CONFIG_FILE)));
}

/** Matches `/` paths from the root. A glob that names a folder covers all that is in it. */
export function globMatcher(globs: string[] = []): (file: string) => boolean {
  if (globs.length === 0) return () => false;
  const plain = globs.map((glob) => glob.replace(/^\.?\//, '').replace(/\/$/, '') || '**');
  const matches = picomatch([...plain, ...plain.map((glob) => `${glob}/**`)], { dot: true });
  return (file) => matches(file);
}
