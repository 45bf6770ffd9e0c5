import { textOf, type ShellStep } from './steps';

const isGrouped = (text: string): boolean =>
  /[(){}]|\b(do|then)\b/.test(text.replace(/"[^"]*"|'[^']*'/g, ''));

/** Whether the planner changed the step's words, as by taking out a flag. */
export function isRespelled({ command, offset }: ShellStep, text: string): boolean {
  if (!command.span || offset > 0) return !text.includes(textOf({ ...command, redirects: [] }));
  const lengthOf = (words: string): number => words.replace(/\\\n|\s/g, '').length;
  const typed = text.slice(command.span.start, command.span.end);
  return (
    lengthOf(typed) !== lengthOf(textOf(command)) || command.words.some((word) => !typed.includes(word.text))
  );
}

function joined(kept: ShellStep[], all: ShellStep[]): string {
  const parts = kept.map((step, at) => {
    const following = kept[at + 1];
    if (!following) return textOf(step.command);
    return `${textOf(step.command)} ${all[all.indexOf(step) + 1] === following ? step.next : '&&'}`;
  });
  return parts.join(' ') || 'exit 0';
}

/** What stands where a step was taken out. It must not hide a failure before it. `cd .` does nothing in cmd.exe too. */
function placeholderAfter(previous: ShellStep | undefined): string {
  return previous?.next === '|' ? 'cat' : previous?.next === '||' ? 'false' : 'cd .';
}

/** `text` with each of these steps replaced where it stands. Nothing if one of them can't be found there. */
export function replaceSteps(
  text: string,
  all: ShellStep[],
  replacements: Map<ShellStep, string | undefined>,
): string | undefined {
  let edited = text;
  for (const step of all.filter((each) => replacements.has(each)).reverse()) {
    const { span, assignments, words } = step.command;
    if (!span) return undefined;
    const [start, end] = [span.start + step.offset, span.end + step.offset];
    // Escapes inside `bash -c "…"` shift the places.
    if (step.offset > 0 && !text.startsWith([...assignments, ...words][0]?.text ?? '', start))
      return undefined;
    const replacement = replacements.get(step) ?? placeholderAfter(all[all.indexOf(step) - 1]);
    edited = edited.slice(0, start) + replacement + edited.slice(end);
  }
  return edited;
}

/** A script with only the `kept` of its steps. Subshells, loops and conditions keep their shape. */
export function keepSteps(
  text: string,
  all: ShellStep[],
  kept: ShellStep[],
  isHarmless: (step: ShellStep) => boolean,
): string | undefined {
  const hasShape = isGrouped(text) || all.some(({ outerWrapper }) => outerWrapper);
  if (kept.length === 0 || !hasShape) return joined(kept, all);
  const replacements = new Map<ShellStep, string | undefined>();
  for (const step of all) {
    if (!kept.includes(step) && !isHarmless(step)) replacements.set(step, undefined);
    else if (isRespelled(step, text)) replacements.set(step, textOf(step.command));
  }
  return replaceSteps(text, all, replacements);
}
