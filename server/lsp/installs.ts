// What a command that installs packages would fetch.
import path from 'node:path';
import { DependencyChecker } from '../deps';
import { LANGUAGES } from '../languages';
import { namesIn, statsOf } from '../platform/files';
import { globMatcher } from '../project/config';
import type { Finding } from '../protocol/findings';
import { stepsOf, type ShellStep } from '../shell/steps';

/** The verbs with which package managers change what is installed. Yarn alone needs none. */
const INSTALL_VERB = /^((un)?install|i|ci|add|remove|sync|get|update|upgrade)$/;
const PACKAGE_KINDS = ['missing-package', 'missing-version', 'lookalike', 'new-package', 'removed'];

export const mayInstall = (line: string): boolean =>
  line.trim() === 'yarn' || line.split(/\s+/).some((word) => INSTALL_VERB.test(word));

/** The files that an install names, or the manifests of its folder if it names nothing. */
function manifestsOf({ argv, directory }: ShellStep): string[] {
  const verb = argv.join() === 'yarn' ? 1 : argv.findIndex((word) => INSTALL_VERB.test(word));
  const program = path.basename(argv[0] ?? '');
  const language = LANGUAGES.find(({ deps }) => deps.programs?.exec(program)?.index === 0);
  if (verb < 1 || !language || !directory) return [];
  const named = argv.slice(verb + 1).filter((word) => !word.startsWith('-'));
  return (named.length > 0 ? named : ['.']).flatMap((word) => {
    const target = path.resolve(directory, word);
    if (statsOf(target)?.isFile()) return target;
    const manifests = namesIn(target).filter(globMatcher(language.deps.watches));
    return manifests.map((name) => path.join(target, name));
  });
}

/** The terminal's own variables decide which registry its installs ask, so each command has a checker of its own. */
export async function installFindings(
  line: string,
  cwd: string,
  options: { root: string; trusted: boolean; env: NodeJS.ProcessEnv },
): Promise<Finding[]> {
  const checker = new DependencyChecker({ ...options, languages: LANGUAGES, offline: false });
  const { steps } = await stepsOf(line, { ...options, cwd });
  const manifests = steps.flatMap(manifestsOf).filter((file) => checker.reads(file));
  const listed = manifests.length > 0 ? await checker.checkFiles(manifests) : [];
  return [
    ...(await checker.checkCommand(line, cwd)),
    ...listed
      .filter(({ kind }) => PACKAGE_KINDS.includes(kind))
      .map((finding) => ({ ...finding, message: `${finding.file}: ${finding.message}` })),
  ];
}
