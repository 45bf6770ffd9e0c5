import type { TextEdit } from '../../change/edits';
import type { NamedFunction } from '../../change/source/functions';
import type { ParsedFile } from '../../change/source/tree';
import type { RunSetup } from '../../lab/runners/runner';
import type { OfferedTest } from '../../protocol/findings';
import type { CallInput, PlainResult, PlainValue } from './values';

/** A call and what it now gives, to be written as a test. */
export interface PinnedCall {
  fn: NamedFunction;
  /** As the runtime names it. */
  module?: string;
  input: CallInput;
  result: PlainResult;
}

export interface TestText extends Pick<OfferedTest, 'insertions'> {
  titles: string[];
}

/** A line of output, or a part of one, that a test expects to be there or to be absent. */
export interface PrintedExpectation {
  text: string;
  isWholeLine: boolean;
  isPrinted: boolean;
}

/** A script that is to become a test. */
export interface ScriptToKeep {
  script: ParsedFile;
  /** The file of tests whose folder, runner and style the new one takes. */
  neighbour: ParsedFile;
  /** The changed file's name, without its ending. */
  subject: string;
  expectations: PrintedExpectation[];
}

export interface TestFile extends Pick<OfferedTest, 'file' | 'name'> {
  code: string;
}

/** What a language needs for the search for an input on which two versions of a function differ. */
export interface WitnessRules {
  hasNamedArguments?: boolean;
  /** Infinity, its negative and NaN. */
  nonFinite: PlainValue[];
  /** Whether a test can call it, and whether any caller is meant to. Nothing when the search can't. */
  accessOf(fn: NamedFunction): 'public' | 'private' | undefined;
  /** Edits that hand the function to the probe, as the target of this number. */
  instrument(fn: NamedFunction, target: number): TextEdit[];
  /** Loads the probe, which finds its settings in `folder` and writes its logs there. */
  prepare(run: RunSetup, folder: string): void;
  /** Source text. */
  spell(value: PlainValue): string;
  spellCall(fn: NamedFunction, input: CallInput): string;
  /** In the style of that file's own tests. `serial` keeps the names of several apart. */
  writeTest(call: PinnedCall, tests: ParsedFile, serial: number): TestText;
  testFromScript(script: ScriptToKeep): TestFile;
}
