import type { Mark, MarkRules } from '../../../questions/coverage/tool';

/** It uses no name that the module could have bound, and does nothing in a process without the probe. */
const call = ({ id }: Mark): string =>
  `__import__("sys").__dict__.get("probative_reach", (0).__add__)(${id})`;

export const marks: MarkRules = {
  statement: call,
  expression: (mark) => [`(${call(mark)}, (`, '))[1]'],
  // The probe that every run has notes the marks once it finds their folder: see `note_marks` in probative_run.py.
  loadProbe: () => undefined,
};
