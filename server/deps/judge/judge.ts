import { escapeRegExp } from '../../platform/text';
import type { Ecosystem } from '../ecosystem';
import type { History } from '../project/history';
import type { Project } from '../project/project';
import type { PackageUse, Problem } from '../reference';
import type { RegistryClient } from '../registry/client';
import type { Answer } from '../registry/question';
import { factsIn, isAbsent, judgeAnswers, lacksVersion, missingFeatures } from './answers';
import { isPlaceholder, isTemplate } from './placeholders';
import { popularNames } from './popular';

/** Where a package is named. */
export interface JudgingContext {
  ecosystem: Ecosystem;
  project: Project;
  client: RegistryClient;
  file: string;
  /** In a document's code block, or on standard input. */
  isSnippet: boolean;
}

export interface PackageJudgement {
  problems: Problem[];
  /** Sentences on what was found locally and what was asked. */
  notes: string[];
}

const committedText = (project: Project, file: string): Promise<string> => project.committedText(file);

/** Whether the file lacked this name before the present change. */
export async function isNewlyAdded(name: string, project: Project, file: string): Promise<boolean> {
  const before = await project.memo(committedText, file);
  // Maven's `group:artifact` is spelled in two places, and separators are interchangeable in Python and Rust.
  const spelling = escapeRegExp(name.slice(name.lastIndexOf(':') + 1)).replace(/[-_]|\\\./g, '[-_.]');
  return !new RegExp(`(?<![\\w-])${spelling}(?![\\w-])`, 'i').test(before);
}

const LONG_DAYS = 30;
const LONG_IMPORTED = `The project has imported it for ${LONG_DAYS} days or more, so it may come from a host program.`;

const oldLinesWith = async (project: Project, name: string): ReturnType<History['oldLinesWith']> =>
  (await project.history?.oldLinesWith(name, LONG_DAYS)) ?? [];

async function isLongImported(name: string, { project, ecosystem }: JudgingContext): Promise<boolean> {
  const quoted = escapeRegExp(name);
  const imports = new RegExp(
    `^\\s*(pub )?(import|from|use|extern crate) +([\\w.]+, *)*${quoted}(?![\\w-])|(\\b(from|import|require) ?\\(?|^\\s*([\\w.]+ )?(?=.*"$))["'\`]${quoted}["'\`/]`,
  );
  return (await project.memo(oldLinesWith, name)).some(
    ({ file, line }) => ecosystem.reads(file) && imports.test(line),
  );
}

async function needsRegistry(use: PackageUse, setting: JudgingContext): Promise<boolean> {
  if (!use.present || use.version) return true;
  for (const feature of use.features?.names ?? [])
    if (await isNewlyAdded(feature.text, setting.project, setting.file)) return true;
  if (use.role === 'declared-import') return false;
  if (use.role === 'import' && !setting.isSnippet) return false;
  if ((await popularNames(setting.ecosystem)).has(use.name)) return false;
  return isNewlyAdded(use.name, setting.project, setting.file);
}

async function lookUp(use: PackageUse, client: RegistryClient): Promise<Answer[]> {
  const answers = await use.lookUp(client.ask);
  return lacksVersion(use, answers) || missingFeatures(use, answers).length > 0
    ? use.lookUp(client.askAfresh)
    : answers;
}

async function otherHomes(name: string, { ecosystem: own, project }: JudgingContext): Promise<string[]> {
  const titles: string[] = [];
  for (const other of project.ecosystems) {
    if (other !== own && (await popularNames(other)).has(name)) titles.push(other.title);
  }
  return titles;
}

function describe(answer: Answer): string {
  if (answer.status === 'unknown') return `Not verified: ${answer.cause}.`;
  const when = `${new Date(answer.at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const [facts] = factsIn([answer]);
  const latest = facts?.tags?.latest ?? facts?.versions.at(-1);
  const result = facts ? `found${latest ? `, latest version ${latest}` : ''}` : 'not found';
  return `Asked ${answer.registry} at ${when}: ${result}.`;
}

/** Asks the registries about a package, if local knowledge leaves anything open, and judges their answers. */
export async function judgePackage(use: PackageUse, setting: JudgingContext): Promise<PackageJudgement> {
  const { ecosystem, client, isSnippet } = setting;
  if (isTemplate(use.name) || (!use.present && isPlaceholder(use.name, isSnippet)))
    return { problems: [], notes: ['Taken for a placeholder, and not looked up.'] };

  const answers = (await needsRegistry(use, setting)) ? await lookUp(use, client) : [];
  const mayBeOld = use.role === 'import' && !isSnippet && !use.doubt && !use.present && isAbsent(answers);
  const doubt = mayBeOld && (await isLongImported(use.name, setting)) ? LONG_IMPORTED : use.doubt;
  const problems = judgeAnswers({ ...use, doubt, manifest: isSnippet ? undefined : use.manifest }, answers, {
    title: ecosystem.title,
    popular: await popularNames(ecosystem),
    elsewhere: isAbsent(answers) ? await otherHomes(use.name, setting) : [],
    now: Date.now(),
  });
  return { problems, notes: [...(use.present ? [use.present] : []), ...answers.map(describe)] };
}
