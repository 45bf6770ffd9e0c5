import path from 'node:path';
import { relativeInside, toPosix } from '../platform/paths';
import { withArgv } from './classify';
import type { CheckPlan, PlannedStep } from './plan';
import { keepingProbes, RESTORE_PROBES } from './probe-variables';
import { textOf } from './steps';
import { quote, type Word } from './words';

export interface Rendering {
  /** Turns the paths in a text that lead into the project into paths that lead into the sandbox. */
  relocate(text: string): string;
  /** The command for a runner's own step, with whatever it needs to report and select tests. */
  argvOf(step: PlannedStep): string[];
}

function relocateWord(word: Word, { relocate }: Pick<Rendering, 'relocate'>): Word {
  const value = relocate(word.value);
  if (value === word.value) return word;
  if (!word.literal || /[*?[{]/.test(word.text.replace(/"[^"]*"|'[^']*'/g, '')))
    return { ...word, text: relocate(word.text) };
  const [, name = '', rest = ''] = /^(\w+=)?(.*)$/s.exec(value) ?? [];
  return { ...word, text: name + quote(rest) };
}

/** A here-document's body must follow the line that opens it, so it is given apart. */
function renderStep(step: PlannedStep, rendering: Rendering): { line: string; bodies: string } {
  const command = step.runner ? withArgv(step, rendering.argvOf(step)) : step.command;
  const redirects = command.redirects.map(({ text, operator }) => {
    const relocated = rendering.relocate(text);
    const end = operator === '<<' && relocated.includes('\n') ? relocated.indexOf('\n') : relocated.length;
    return { opening: relocated.slice(0, end), body: relocated.slice(end) };
  });
  const words = [...command.assignments, ...command.words]
    .map((word) => relocateWord(word, rendering).text)
    .map((text) => (/^\w+=/.test(text) ? keepingProbes(text) : text));
  return {
    line: [
      ...(command.negated && !step.runner ? ['!'] : []),
      ...words,
      ...redirects.map(({ opening }) => opening),
    ].join(' '),
    bodies: redirects.map(({ body }) => body).join(''),
  };
}

/** These are functions of the user's interactive shell, which a replay's Bash has to load first. */
const SHELL_FUNCTIONS = new Map([
  ['nvm', '. "${NVM_DIR:-$HOME/.nvm}/nvm.sh" --no-use'],
  ['sdk', '. "${SDKMAN_DIR:-$HOME/.sdkman}/bin/sdkman-init.sh"'],
  ['conda', 'eval "$("${CONDA_EXE:-conda}" shell.bash hook)"'],
  ['micromamba', 'eval "$("${MAMBA_EXE:-micromamba}" shell hook -s bash)"'],
  ['pyenv', 'eval "$(pyenv init --no-rehash - bash)"'],
]);

const END_OF_BUILD = '[end of the build]';

/** A script's output without that of the build steps before it, which may name sizes and hashes of the changed code. */
export const outputOfCheck = (output: string): string => output.split(`${END_OF_BUILD}\n`).at(-1) ?? '';

/** A Bash script of the plan. A failed check does not stop the next, and the script fails if any did. */
export function renderScript(plan: CheckPlan, rendering: Rendering): string {
  const lines = ['probative_status=0'];
  let pipeline: { line: string; bodies: string }[] = [];
  for (const step of plan.steps) {
    if (pipeline.length === 0) lines.push(`cd ${quote(toPosix(rendering.relocate(step.directory)))} || exit`);
    const loader = step.role === 'setup' && SHELL_FUNCTIONS.get(step.argv[0] ?? '');
    if (loader) lines.push(`{ ${loader}; } 2>/dev/null || :`);
    pipeline.push(renderStep(step, rendering));
    if (step.next === '|') continue;
    // A sourced file's status is that of its last command, and says nothing about its variables.
    const onFailure = step.isCheck ? ' || probative_status=$?' : step.role === 'build' ? ' || exit' : ' || :';
    lines.push(
      pipeline.map(({ line }) => line).join(' | ') +
        onFailure +
        pipeline.map(({ bodies }) => bodies).join(''),
    );
    if (step.role === 'build' && !step.isCheck && plan.kind !== 'tests') lines.push(`echo '${END_OF_BUILD}'`);
    if (step.role === 'setup') lines.push(RESTORE_PROBES);
    pipeline = [];
  }
  return [...lines, 'exit $probative_status'].join('\n');
}

/** The plan as one line for a person, starting at `root`. */
export function describePlan(plan: CheckPlan, root: string): string {
  let directory = root;
  const parts = plan.steps.map((step) => {
    const isMoved = step.directory !== directory && relativeInside(root, step.directory) !== undefined;
    const move = isMoved ? `cd ${quote(toPosix(path.relative(directory, step.directory)))} && ` : '';
    if (isMoved) directory = step.directory;
    return `${move}${textOf(step.command)} ${step.next}`;
  });
  return parts.join(' ').replace(/ &&$/, '');
}
