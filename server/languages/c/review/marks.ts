import { insertion } from '../../../change/edits';
import { hitFile, type MarkRules } from '../../../questions/coverage/tool';

export const marks: MarkRules = {
  statement: (mark) =>
    `{ static int probative_seen; if (!probative_seen) { FILE *probative_note = fopen(${hitFile(mark)}, "a"); probative_seen = 1; if (probative_note) fclose(probative_note); } }`,
  // It follows the file's own includes, which may depend on macros that are defined before them.
  declarations([{ source, offset }]) {
    const include = source.root.named.findLast(
      ({ type, start }) => type === 'preproc_include' && start < offset,
    );
    return [insertion(include?.end ?? 0, '#include <stdio.h>\n')];
  },
};
