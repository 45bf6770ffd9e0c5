import path from 'node:path';
import { missingOwnFile } from '../../../deps/deep/own-files';
import type { DeepSource } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import type { Problem } from '../../../deps/reference';
import { tokenise } from './source/tokens';

/** `mod name;` at the top level of a file, where no attribute may give it another path or leave it out. */
function checkModules(project: Project, { file, text }: DeepSource): Problem[] {
  const tokens = tokenise(text);
  const problems: Problem[] = [];
  let [depth, itemStart] = [0, 0];
  tokens.forEach((token, at) => {
    depth += Number(/^[{([]$/.test(token.text)) - Number(/^[})\]]$/.test(token.text));
    if (depth === 0 && /^[;}]$/.test(token.text)) itemStart = at;
    const name = tokens[at + 1];
    if (depth > 0 || token.text !== 'mod' || !name?.isName || tokens[at + 2]?.text !== ';') return;
    if (tokens.slice(itemStart, at).some((one) => /^(path|cfg|cfg_attr)$/.test(one.text))) return;
    // Which of the two it is depends on whether the file is a crate's root.
    const folders = [folderOf(file), file.replace(/\.rs$/, '')];
    const stems = folders.map((folder) => path.posix.join(folder, name.text));
    const endings = ['.rs', '/mod.rs'];
    if (stems.some((stem) => endings.some((ending) => project.isFile(stem + ending)))) return;
    const known = folders.flatMap((folder) => project.list(folder)).map((one) => one.replace(/\.rs$/, ''));
    const { start, end, text: typed } = name;
    const found = missingOwnFile(project, {
      start,
      end,
      importer: file,
      name: typed,
      typed,
      stems,
      endings,
      known,
    });
    if (found) problems.push(found);
  });
  return problems;
}

export function lookDeep(sources: DeepSource[], project: Project): [DeepSource, Problem][] {
  return sources.flatMap((source) =>
    checkModules(project, source).map((found): [DeepSource, Problem] => [source, found]),
  );
}
