import { CONFIG_FILE } from '../../project/config';
import type { Finding } from '../../protocol/findings';
import { escapeRegExp } from '../../platform/text';
import { log } from '../../platform/log';
import { Positions } from '../../formats/positions';
import type { History } from '../project/history';
import { cached, type Project } from '../project/project';
import { doubted, isSettled, type PackageUse, type Problem } from '../reference';
import type { Answer } from '../registry/question';
import type { Mention } from '../collect';
import { findingOf, severityOf } from '../findings';
import { factsIn, isAbsent, judgeAnswers, lacksVersion, missingFeatures } from './answers';
import { isPlaceholder, isTemplate } from './placeholders';
import { popularNames } from './popular';

/** Where a package is named. */
interface JudgingContext extends Omit<Mention, 'reference'> {
  project: Project;
  file: string;
}

interface Judgement {
  problems: Problem[];
  /** Sentences on what was found locally and what was asked. */
  notes: string[];
}

/** A file's text before the present change; empty if it is new, or there is no history to ask. */
const committedText = cached(async (project, file: string) => (await project.history?.read(file)) ?? '');

/** Whether the file lacked this name before the present change. */
async function isNewlyAdded(name: string, project: Project, file: string): Promise<boolean> {
  const before = await committedText(project, file);
  // Maven's `group:artifact` is spelled in two places, and separators are interchangeable in Python and Rust.
  const spelling = escapeRegExp(name.slice(name.lastIndexOf(':') + 1)).replace(/[-_]|\\\./g, '[-_.]');
  return !new RegExp(`(?<![\\w-])${spelling}(?![\\w-])`, 'i').test(before);
}

const LONG_DAYS = 30;
const LONG_IMPORTED = `The project has imported it for ${LONG_DAYS} days or more, so it may come from a host program.`;

const oldLinesWith = cached(
  async (project, name: string): ReturnType<History['oldLinesWith']> =>
    (await project.history?.oldLinesWith(name, LONG_DAYS)) ?? [],
);

async function isLongImported(name: string, { project, ecosystem }: JudgingContext): Promise<boolean> {
  const quoted = escapeRegExp(name);
  const imports = new RegExp(
    `^\\s*(pub )?(import|from|use|extern crate) +([\\w.]+, *)*${quoted}(?![\\w-])|(\\b(from|import|require) ?\\(?|^\\s*([\\w.]+ )?(?=.*"$))["'\`]${quoted}["'\`/]`,
  );
  return (await oldLinesWith(project, name)).some(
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

async function lookUp(use: PackageUse, { registries }: Project): Promise<Answer[]> {
  const answers = await use.lookUp(registries.ask);
  return lacksVersion(use, answers) || missingFeatures(use, answers).length > 0
    ? use.lookUp(registries.askAfresh)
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
async function judgePackage(use: PackageUse, setting: JudgingContext): Promise<Judgement> {
  const { ecosystem, project, isSnippet } = setting;
  if (isTemplate(use.name) || (!use.present && isPlaceholder(use.name, isSnippet)))
    return { problems: [], notes: ['Taken for a placeholder, and not looked up.'] };

  const answers = (await needsRegistry(use, setting)) ? await lookUp(use, project) : [];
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

/** Healthy documents show code with made-up or bygone names. An install command stays an error, since readers paste it. */
async function softenedIfOld(found: Problem, { project, file }: JudgingContext): Promise<Problem> {
  const isOld = severityOf(found) === 'error' && !(await isNewlyAdded(found.name, project, file));
  return isOld ? doubted(found, 'The example predates this change, and may only be an illustration.') : found;
}

export async function judge(project: Project, file: string, mention: Mention): Promise<Judgement> {
  const { reference } = mention;
  if (reference.type === 'resolved') return { problems: [], notes: [reference.note] };
  if (project.rules().isAllowed(reference.name))
    return { problems: [], notes: [`Allowed by ${CONFIG_FILE}.`] };
  const setting = { ...mention, project, file };
  const { problems, notes } =
    reference.type === 'problem'
      ? { problems: [reference], notes: [] }
      : await judgePackage(reference, setting);
  const outcome = (): string => problems.map(({ kind }) => kind).join(', ') || 'fine';
  log('deps', () => `${file}: "${reference.name}" is ${outcome()}. ${notes.join(' ')}`);
  if (!mention.isSnippet || (reference.type === 'package' && reference.role === 'install'))
    return { problems, notes };
  return { problems: await Promise.all(problems.map((found) => softenedIfOld(found, setting))), notes };
}

/** The findings for what a text names. */
export async function report(
  project: Project,
  file: string,
  text: string,
  mentions: Mention[],
): Promise<Finding[]> {
  const positions = new Positions(text);
  const findingsOf = async (mention: Mention): Promise<Finding[]> =>
    (await judge(project, file, mention)).problems.map((found) =>
      findingOf(found, project.shownAs(file), positions.spanOf(found), mention.ecosystem.id),
    );
  const open = mentions.filter(({ reference }) => !isSettled(reference));
  return (await Promise.all(open.map(findingsOf))).flat();
}
