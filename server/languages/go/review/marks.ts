import { insertion } from '../../../change/edits';
import { hitFile, type MarkRules } from '../../../questions/coverage/tool';

export const marks: MarkRules = {
  statement: ({ id }) => `probativeReach${id}();`,
  declarations(all) {
    const { root, text } = all[0].source;
    const functions = all.map(
      (mark) =>
        `\nvar probativeOnce${mark.id} probativeSync.Once\n\nfunc probativeReach${mark.id}() { probativeOnce${mark.id}.Do(func() { probativeOS.WriteFile(${hitFile(mark)}, nil, 0600) }) }\n`,
    );
    return [
      insertion(
        root.all(/^package_clause$/)[0]?.end ?? 0,
        '; import probativeOS "os"; import probativeSync "sync"',
      ),
      insertion(text.length, functions.join('')),
    ];
  },
};
