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
}
