import { isMet, lacking, problem, type PackageUse, type Problem } from '../reference';
import type { Answer, PackageFacts } from '../registry/question';
import { didYouMean } from './near-names';
import type { PopularNames } from './popular';

const DAY = 24 * 3600 * 1000;
const NEW_FOR_DAYS = 60;

/** What a judgement rests on besides the registries' answers. */
export interface Background {
  /** The ecosystem's title. */
  title: string;
  popular: PopularNames;
  /** Titles of the other ecosystems in which the name is popular. */
  elsewhere: string[];
  now: number;
}

export function factsIn(answers: Answer[]): PackageFacts[] {
  return answers.flatMap((answer) => (answer.status === 'found' ? [answer.facts] : []));
}

export function isAbsent(answers: Answer[]): boolean {
  return answers.length > 0 && answers.every((answer) => answer.status === 'absent');
}

/** Whether the package is there, and no release of it is the one asked for. */
export function lacksVersion({ version }: PackageUse, answers: Answer[]): boolean {
  const found = factsIn(answers);
  return (
    version !== undefined &&
    found.length > 0 &&
    found.every((facts) => !facts.removed && !isMet(version, facts))
  );
}

export function missingFeatures({ name, features }: PackageUse, answers: Answer[]): Problem[] {
  const offers = factsIn(answers).map((facts) => features?.offeredBy(facts));
  if (!features || offers.length === 0 || !offers.every((offer) => offer !== undefined)) return [];
  const known = offers.flat();
  return features.names
    .filter(({ text }) => !known.includes(text))
    .map((feature) => {
      const message = `No matching release of "${name}" has the feature "${feature.text}".`;
      return lacking('missing-symbol', feature, message, known, { name: `${name}/${feature.text}` });
    });
}

function missingPackage(use: PackageUse, { title, popular, elsewhere }: Background): Problem {
  if (use.whenAbsent) return problem(use, use.whenAbsent.kind, use.name, use.whenAbsent.message);
  const suggestions = [...new Set(popular.near(use.name).flatMap((name) => use.importNames?.(name) ?? name))];
  const sentences = [
    `"${use.name}" was not found on ${title}.`,
    use.doubt,
    elsewhere.length > 0 &&
      `A package of that name is on ${elsewhere.join(' and ')}, which is another ecosystem.`,
  ];
  const message = sentences.filter(Boolean).join(' ') + didYouMean(suggestions);
  return problem(use, 'missing-package', use.name, message, {
    suggestions,
    ...(use.doubt && { severity: 'warning' }),
  });
}

function missingVersion(use: PackageUse, [facts]: PackageFacts[]): Problem {
  const latest = facts?.tags?.latest ?? facts?.versions.at(-1);
  const message = `No release of "${use.name}" matches "${use.version?.text}".${latest ? ` The latest is ${latest}.` : ''}`;
  return problem(use.version ?? use, 'missing-version', use.name, message);
}

/** Reasons to look twice at a name that exists. */
function cautions(use: PackageUse, found: PackageFacts[], { popular, now }: Background): Problem[] {
  const { name } = use;
  const removal = found.find((facts) => facts.removed)?.removed;
  if (removal && found.every((facts) => facts.removed))
    return [problem(use, 'removed', name, `"${name}" ${removal}. Don't depend on it.`)];
  const problems: Problem[] = [];
  const original = popular.imitatedBy(name);
  if (original && !use.isRequired?.()) {
    const message = `"${name}" is easily mistaken for the popular "${original}". Make sure that it is the one you mean.`;
    problems.push(
      problem(use, 'lookalike', name, message, { suggestions: use.importNames?.(original) ?? [original] }),
    );
  }
  const created = Math.min(...found.map((facts) => Date.parse(facts.created ?? '')));
  const days = Math.max(0, Math.floor((now - created) / DAY));
  if (found.length > 0 && days < NEW_FOR_DAYS && !popular.has(name)) {
    const age = days === 0 ? 'today' : days === 1 ? 'yesterday' : `${days} days ago`;
    const message = `"${name}" was first published ${age}. Squatters register names that models invent, so look at it before you rely on it.`;
    problems.push(problem(use, 'new-package', name, message));
  }
  return problems;
}

/** That a registry has the name doesn't show it to be the package meant, so only a present or popular one is vouched for. */
function undeclared(use: PackageUse, { title, popular }: Background): Problem[] {
  const { role, name, manifest, present } = use;
  if (role !== 'import' || !manifest) return [];
  const message =
    present || popular.has(name)
      ? `"${name}" exists, but ${manifest} doesn't declare it.`
      : `${manifest} doesn't declare "${name}". What has that name on ${title} may be a stranger's, so find out where it should come from.`;
  return [problem(use, 'undeclared', name, message)];
}

/** The findings for one use of a package. `answers` is empty when local knowledge settled it. */
export function judgeAnswers(use: PackageUse, answers: Answer[], background: Background): Problem[] {
  if (isAbsent(answers) && !use.present) return [missingPackage(use, background)];
  if (use.role === 'declared-import') return [];
  if (answers.length === 0) return undeclared(use, background);

  const found = factsIn(answers);
  const problems = cautions(use, found, background);
  const cause = answers.find((answer) => answer.status === 'unknown')?.cause;
  const exists =
    found.length > 0 || use.present || (use.role === 'import' && background.popular.has(use.name));
  if (cause && (!exists || lacksVersion(use, answers)))
    problems.push(problem(use, 'unverified', use.name, `"${use.name}" could not be verified: ${cause}.`));
  else if (lacksVersion(use, answers)) problems.push(missingVersion(use, found));
  else problems.push(...missingFeatures(use, answers));
  // Don't advise declaring a name that has a warning.
  return exists && problems.length === 0 ? undeclared(use, background) : problems;
}
