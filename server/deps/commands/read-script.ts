import path from 'node:path';
import { relativeInside } from '../../platform/paths';
import { stepsOf, type ShellStep } from '../../shell/steps';
import type { Word } from '../../shell/words';
import { programName, programStarts } from '../../shell/wrappers';
import type { ProgramCall } from './invocation';

/** Keeps a generated script of many thousand commands from taking quadratic time. */
const REMEMBERED = 300;

/** A variable is taken for the program that it is named after, as in `$(PYTHON) -m pip`. */
function programOf(word: Word | undefined): string {
  const variable = /^"?\$[({]?([A-Z\d]+)[)}]?"?$/.exec(word?.text ?? '')?.[1];
  return (variable ?? programName(word?.value)).toLowerCase();
}

function variablesIn(words: Word[]): Record<string, string> {
  const pairs = words
    .map(({ value }) => /^([A-Za-z_]\w*)=(.*)$/s.exec(value))
    .filter((match) => match !== null);
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name, value]));
}

/** Follows the scripts of one file in order, since what one sets up holds for the next. */
export class ScriptReader {
  private readonly earlier: ProgramCall[] = [];
  private readonly exported: Record<string, string> = {};

  constructor(
    private readonly root: string,
    private readonly folder: string,
  ) {}

  async read(text: string): Promise<ProgramCall[]> {
    const invocations: ProgramCall[] = [];
    let { folder } = this;
    for (const { command, directory, offset } of await this.stepsIn(text)) {
      // After a `cd` to an unknown folder, or out of the project, the last known folder stands.
      folder = (directory && relativeInside(this.root, directory)) ?? folder;
      const words = command.words.map((word) => ({ ...word, start: word.start + offset }));
      if (/^(export)?$/.test(programOf(words[0]))) {
        Object.assign(this.exported, variablesIn([...command.assignments, ...words]));
        continue;
      }
      const earlier = this.earlier.slice(-REMEMBERED);
      const started = programStarts(
        words.map(({ value }) => value),
        true,
      ).map((at) => ({
        program: programOf(words[at]),
        args: words.slice(at + 1),
        variables: { ...this.exported, ...variablesIn([...command.assignments, ...words.slice(0, at)]) },
        folder,
        earlier,
      }));
      invocations.push(...started);
      this.earlier.push(...started);
    }
    return invocations;
  }

  private async stepsIn(text: string): Promise<ShellStep[]> {
    // A carriage return would end a continued line; swapping keeps every offset.
    const script = text.replaceAll('\\\r\n', ' \\\n').replaceAll('\r', ' ');
    const context = { root: this.root, cwd: path.join(this.root, this.folder), env: {}, throughSudo: true };
    try {
      return (await stepsOf(script, context)).steps;
    } catch (error) {
      // No real script is nested deeper than the stack.
      if (error instanceof RangeError) return [];
      throw error;
    }
  }
}
