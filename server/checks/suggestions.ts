import path from 'node:path';
import { supportFor } from '../change/language';
import { LANGUAGES } from '../languages';
import { UserError } from '../platform/errors';
import { readText } from '../platform/files';
import { foldersAbove, relativeInside, toPosix } from '../platform/paths';
import { plainText } from '../platform/text';
import { git } from '../project/git';
import { quote } from '../shell/words';

/** The line, run at the root, for all the tests of the project at or above `folder` (absolute). */
export async function projectTestCommand(root: string, folder = root): Promise<string | undefined> {
  for (const directory of foldersAbove(`${relativeInside(root, folder) ?? ''}/.`)) {
    for (const language of LANGUAGES) {
      const line = (await language.replay()).tests?.projectCommand?.(path.join(root, directory));
      if (line) return directory ? `cd ${quote(toPosix(directory))} && ${line}` : line;
    }
  }
  return undefined;
}

/** The runners' usual lines for these test files. */
export async function commandForTestFiles(root: string, files: string[]): Promise<string | undefined> {
  const lines = LANGUAGES.map(async (language) => {
    const own = files.filter((file) => language.owns(file));
    return own.length > 0 ? (await language.replay()).tests?.commandFor?.(root, own) : undefined;
  });
  return (await Promise.all(lines)).filter(Boolean).join(' && ') || undefined;
}

/** The line, run at the root, for the test that is written around this line of a saved file. */
export async function commandForTestAt(root: string, file: string, line: number): Promise<string> {
  const locator = (await supportFor(LANGUAGES, file))?.tests;
  const tests = (await locator?.findTests?.(file, readText(path.join(root, file)) ?? '')) ?? [];
  const test = tests.findLast((each) => each.line <= line && line <= each.endLine);
  const command = test && (await locator?.commandFor?.(root, [file], test));
  if (command) return command;
  throw new UserError(
    test
      ? `No test runner was found for ${file}. Run the test in a terminal once, and it will be replayed.`
      : 'There is no test at the cursor. Put the cursor inside one.',
  );
}

export async function recentCommits(
  root: string,
): Promise<{ commit: string; subject: string; when: string }[]> {
  const log = await git(root, ['log', '--max-count=100', '--no-show-signature', '--format=%H%x00%cr%x00%s'], {
    accept: [128],
  });
  return log
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [commit = '', when = '', subject = ''] = line.split('\0');
      return { commit, when, subject: plainText(subject) };
    });
}
