// What the questions after the verdict may use of a replay.
import { Definitions } from '../change/definitions';
import { languageOf, supportFor, type TestDefinition } from '../change/language';
import { SourceParser } from '../change/source/parser';
import type { Tree } from '../change/tree';
import type { Executor } from '../lab/executor';
import type { Lab } from '../lab/lab';
import { planIn, type Replay } from '../lab/prepare';
import type { RunResult } from '../lab/results';
import type { ReviewLanguage } from './language';
import type { DecidedTrial } from './verdict/trial';

/** A replay that has its verdict and still holds its sandbox. */
export interface ReviewContext extends Replay {
  lab: Lab;
  executor: Pick<Executor, 'timeInTests' | 'quickestRun' | 'reloads'>;
  /** The run on the candidate. */
  control: RunResult;
  parser: SourceParser<ReviewLanguage>;
  /** A lab that runs these test files, which the sandbox must hold now, in place of the check. */
  labForFiles(files: string[]): Promise<Lab | undefined>;
  /** A lab that runs another line, from the root, in place of the check. */
  labForLine(line: string): Promise<Lab | undefined>;
  definitionsIn(tree: Tree): Definitions;
  testsIn(file: string, text: string): Promise<TestDefinition[]>;
}

export function contextOf(
  { replay, lab, executor, control }: DecidedTrial,
  languages: readonly ReviewLanguage[],
): ReviewContext {
  const { root } = replay.change;
  const labForLine = async (line: string): Promise<Lab | undefined> => {
    const { plan } = await planIn(languages, root, line, root, replay.env);
    return plan && lab.withBench(executor.withPlan(plan));
  };
  return {
    ...replay,
    lab,
    executor,
    control,
    parser: new SourceParser(languages),
    labForLine,
    async labForFiles(files) {
      const language = languageOf(languages, files[0] ?? '');
      const own = files.filter((file) => languageOf(languages, file) === language);
      const command = await (await language?.replay())?.tests?.commandFor?.(executor.sandbox.root, own);
      return command === undefined ? undefined : labForLine(command);
    },
    definitionsIn: (tree) => new Definitions(tree, languages),
    testsIn: async (file, text) =>
      (await (await supportFor(languages, file))?.tests?.findTests?.(file, text)) ?? [],
  };
}
