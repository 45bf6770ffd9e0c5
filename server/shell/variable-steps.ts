// The steps of a line that set variables. Each is repeated as it ran, or has an obstacle that says why it can't be.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { ClassifiedStep } from './classify';
import { textOf, type ShellStep } from './steps';
import type { Word } from './words';

const onlyLooks = ({ role }: ClassifiedStep): boolean => ['setup', 'assertion', 'filter'].includes(role);
const isSetup = ({ role }: ClassifiedStep): boolean => role === 'setup';

/** The absolute path of the file that a `source` step reads. Undefined for other steps, and if a variable names it. */
export function sourcedFile({ argv, command, directory }: ShellStep): string | undefined {
  const word = /^(source|\.)$/.test(argv[0] ?? '') ? command.words[1] : undefined;
  const isPlain = word?.literal && !/^~|[*?]/.test(word.text);
  return isPlain && directory !== undefined ? path.resolve(directory, word.value) : undefined;
}

export function sourcesMissingFile(step: ShellStep): boolean {
  const file = sourcedFile(step);
  return file !== undefined && !existsSync(file);
}

/** The shell text that a step runs besides its program: each `$(…)`, or the argument of a plain `eval`. */
export function textsRunBy({ argv, command: { assignments, words, redirects } }: ShellStep): string[] {
  const texts = [...assignments, ...words, ...redirects].flatMap((part) => part.substitutions ?? []);
  return argv[0] === 'eval' && texts.length === 0 ? [argv.slice(1).join(' ')] : texts;
}

/** One step that runs `text`, which holds all of `members`. */
function merged(first: ClassifiedStep, members: ClassifiedStep[], text: string): ClassifiedStep {
  const substitutions = members.flatMap(textsRunBy);
  const word = { text, value: text, literal: false, substitutions, start: -1 };
  return {
    ...first,
    command: { ...first.command, negated: false, assignments: [], words: [word], redirects: [] },
    argv: [],
    role: 'setup',
    nested: false,
    next: members.at(-1)?.next ?? first.next,
    innerSteps: members,
    obstacle: members.find(({ obstacle }) => obstacle)?.obstacle,
  };
}

function undecidable(step: ClassifiedStep): ClassifiedStep {
  const obstacle = `"${textOf(step.command)}" sets variables only if another step succeeds or fails, and that step is not repeated. Set them without a condition.`;
  return isSetup(step) ? { ...step, obstacle } : step;
}

/** The tests and settings at the start of `steps` that `&&` and `||` join, up to the last setting. */
function chainAtStart(steps: ClassifiedStep[]): ClassifiedStep[] {
  const end = steps.findIndex(
    (step, at) =>
      step.block !== undefined ||
      !['setup', 'assertion'].includes(step.role) ||
      (at > 0 && !/^(&&|\|\|)$/.test(steps[at - 1]?.next ?? '')),
  );
  const chain = end < 0 ? steps : steps.slice(0, end);
  return chain.slice(0, chain.findLastIndex(isSetup) + 1);
}

/** Joins each conditional setting with its condition, as in `[ -f .env ] && source .env` or an `if` around it. */
export function withConditionsKept(steps: ClassifiedStep[]): ClassifiedStep[] {
  const result: ClassifiedStep[] = [];
  for (let at = 0, step = steps[0]; step; step = steps[at]) {
    const { block } = step;
    const group = block ? steps.filter((each) => each.block === block) : chainAtStart(steps.slice(at));
    const previous = steps[at - 1];
    const isChoice = group.slice(0, -1).some((each) => !isSetup(each) || each.next === '||');
    at += Math.max(1, group.length);
    if (!group.some(isSetup)) result.push(...(group.length > 0 ? group : [step]));
    else if (previous?.next === '||' || previous?.next === '|') result.push(...group.map(undecidable));
    else if (block && group.every(onlyLooks)) result.push(merged(step, group, block.text));
    else if (block) {
      const holdsCheck = group.some(({ role }) => ['runner', 'suite', 'script'].includes(role));
      result.push(...(holdsCheck ? group : group.map(undecidable)));
    } else if (isChoice) {
      const parts = group.map((each) => `${each.command.negated ? '! ' : ''}${textOf(each.command)}`);
      const text = parts.reduce((left, right, index) => `${left} ${group[index - 1]?.next} ${right}`);
      result.push(merged(step, group, `{ ${text}; }`));
    } else result.push(...group);
  }
  return result;
}

/** Absolute paths that a step may read variables from: what it sources, and what its wrappers and `$(…)` name. */
export function settingsFilesOf({ command, argv, directory, role }: ClassifiedStep): string[] {
  // Other wrappers name files too, such as the code whose coverage they measure.
  const namesSettings = ({ value, literal }: Word): boolean => !literal || /(^|[/.=])env\b/.test(value);
  const words = role === 'setup' ? command.words : command.words.slice(1, -argv.length).filter(namesSettings);
  const names = words.flatMap(({ value, substitutions = [] }) =>
    substitutions.length > 0 ? substitutions.flatMap((text) => text.split(/[\s<|'"]+/)) : value,
  );
  return directory === undefined
    ? []
    : names.map((name) => path.resolve(directory, name.replace(/^--[\w-]+=/, '')));
}
