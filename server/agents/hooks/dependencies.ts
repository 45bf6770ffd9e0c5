import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { onNewLines } from '../../checks/gate/dependencies';
import { DependencyChecker } from '../../deps';
import type { DeepScope } from '../../deps/deep/scope';
import { readText } from '../../platform/files';
import { relativeInside } from '../../platform/paths';
import type { Finding } from '../../protocol/findings';
import { editFeedback, installDenial, installWarning } from '../feedback';
import type { Reply } from '../formats/format';
import { LANGUAGES } from '../../languages';
import { DEEP_LIMIT, orNothingIfSlow } from './deadline';
import type { Conversation } from './conversation';

const SLOW_FILE_SPARED_FOR = 10 * 60_000;

const checkerFor = (root: string): DependencyChecker =>
  new DependencyChecker({ languages: LANGUAGES, root, trusted: true, offline: false });

const isAbsent = ({ kind }: Finding): boolean => kind === 'missing-package' || kind === 'missing-version';
const isMistake = ({ kind, severity }: Finding): boolean => severity === 'error' || kind === 'missing-symbol';
const isDoubtful = ({ kind }: Finding): boolean => ['lookalike', 'new-package', 'removed'].includes(kind);

/** An install that could not be verified goes ahead. */
export async function judgeInstalls(root: string, line: string, cwd: string): Promise<Reply | undefined> {
  const findings = await orNothingIfSlow(checkerFor(root).checkCommand(line, cwd));
  const absent = findings.filter((finding) => isAbsent(finding) && finding.severity === 'error');
  if (absent.length > 0) return { kind: 'deny', text: installDenial(absent) };
  return findings.some(isDoubtful)
    ? { kind: 'ask', text: installWarning(findings.filter(isDoubtful)) }
    : undefined;
}

/** Those that were not there when the task began, and that the agent has not been told of. */
async function unheardIn(session: Conversation, file: string, findings: Finding[]): Promise<Finding[]> {
  const told = session.recall<string[]>(`told:${file}`) ?? [];
  const keyOf = ({ kind, name }: Finding): string => `${kind} ${name}`;
  if (findings.length + told.length > 0) session.remember(`told:${file}`, findings.map(keyOf));
  const untold = findings.filter((finding) => !told.includes(keyOf(finding)));
  if (untold.length === 0) return [];
  const base = session.task.base?.commit ?? 'HEAD';
  const earlier = await session.store.git(['cat-file', 'blob', `${base}:${file}`], { accept: [128] });
  return onNewLines(untold, readText(path.join(session.repository.root, file)), [earlier]);
}

/** A checker that has run out of time on these files would keep the agent waiting at each of its next edits too. */
function deepLimitFor(
  session: Conversation | undefined,
  files: string[],
): Pick<DeepScope, 'deepLimit' | 'onDeepLimit'> {
  const isSlow = (file: string): boolean =>
    Date.now() - (session?.recall<number>(`slow:${file}`) ?? 0) < SLOW_FILE_SPARED_FOR;
  return {
    deepLimit: files.every(isSlow) ? 0 : DEEP_LIMIT,
    onDeepLimit: () => files.forEach((file) => session?.remember(`slow:${file}`, Date.now())),
  };
}

/** `edited` are absolute paths. Outside a repository there is no session, and every error counts as new. */
export async function onEdit(
  session: Conversation | undefined,
  root: string,
  edited: string[],
): Promise<Reply | undefined> {
  const files = edited
    .filter(existsSync)
    .flatMap((file) => relativeInside(root, realpathSync.native(file)) ?? []);
  for (const file of files) session?.noteEdit(file);
  const checker = checkerFor(root);
  const readable = files.filter((file) => checker.reads(file));
  if (readable.length === 0) return undefined;

  // A test is often written before its module, so what the project's own files lack waits for the stop.
  const scope = { ...deepLimitFor(session, readable), skipsOwnFiles: true };
  const findings = (await orNothingIfSlow(checker.checkFiles(readable, scope))).filter(
    (finding) => (isMistake(finding) && !finding.ownFile) || isDoubtful(finding),
  );
  const unheard: Finding[] = [];
  for (const file of readable) {
    const own = findings.filter((finding) => finding.file === file);
    unheard.push(...(session ? await unheardIn(session, file, own) : own));
  }
  return unheard.length > 0 ? { kind: 'tell', text: editFeedback(unheard) } : undefined;
}
