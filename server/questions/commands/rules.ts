import type { ShellStep } from '../../shell/steps';

/** A shell line that a project keeps for running its tests. */
export interface DeclaredLine {
  line: string;
  /** Where it stands, for a person: `the test script of package.json`. */
  source: string;
  /** It is run as it stands, whatever its runner. Of any other line, only the builds and the known runners are run. */
  isWhole?: boolean;
  /** The same without the script that it calls, so that one version of the script can be run on another tree. */
  spelledOut?: string;
}

/** How a language's projects say how their tests are run. */
export interface TestCommandRules {
  /** `read` gives a file of one folder by its name. The usual way to run the tests comes first. */
  declared?(read: (name: string) => Promise<string | undefined>): Promise<DeclaredLine[]>;
  /** Whether a command also runs the tests of the project in `member`, a path from its folder, where `read` starts too. */
  includes?(
    argv: string[],
    member: string,
    read: (name: string) => Promise<string | undefined>,
  ): Promise<boolean>;
  /** A runner's step from CI or a task file as it is run here: in the project's environment, and without coverage. */
  adopt?(step: ShellStep, root: string): string | undefined;
  /** The line for these test files alone, with its flags kept. Nothing where a test of theirs could be lost. */
  narrow?(line: string, runner: string, files: string[]): string | undefined;
}
