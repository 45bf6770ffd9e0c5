import path from 'node:path';
import { CONFIG_FILE } from '../project/config';

const CERTAIN_FOLDERS =
  /^(__(tests?|specs?|mocks|snapshots|fixtures|image_snapshots|testfixtures)__|testdata|test[_-]data)$/;
const LIKELY_FOLDERS =
  /^(tests?|specs?|e2e|fixtures?|mocks?|snapshots|goldens?|expected|cypress|testing|(unit|integration|e2e|functional)[_-]?tests?|tests?[_-]?(unit|utils?|helpers?|support|fixtures|files|cases|suite|resources|d|dts))$/i;
const PROSE_FILES =
  /(\.(md|mdx|markdown|rst|adoc)|(^|\/)(README|LICEN[CS]E|CHANGE(LOG|S)|HISTORY|NEWS|AUTHORS|CONTRIBUTORS|NOTICE|CODEOWNERS)(\.txt)?)$/i;
const HOUSEKEEPING =
  /^(docs?|\.(github|gitlab|circleci|ci|vscode|idea|changeset|husky|claude|cursor|codex|gemini|clinerules|devcontainer))\/|(^|\/)(\.(git(ignore|attributes|keep|modules)|gitlab-ci\.yml|editorconfig|npmignore|mailmap|pre-commit-config\.yaml|prettier\w*(\.\w+)?|eslint\w*(\.\w+)?)|(eslint|prettier)\.config\.\w+)$|\.(log|orig|rej)$/;

/** The folder, named as test folders are, that holds this file. A `certain` name is never used for anything else. */
export function testFolderOf(file: string): { name: string; certain: boolean } | undefined {
  const folders = path.posix.dirname(file).split('/');
  const certain = folders.find((folder) => CERTAIN_FOLDERS.test(folder));
  const name = certain ?? folders.find((folder) => LIKELY_FOLDERS.test(folder));
  return name === undefined ? undefined : { name, certain: certain !== undefined };
}

export const isNamedLikeTests = (file: string): boolean =>
  /(^|\/)test_[^/]+\.py$|[._-](test|spec)\.\w+$|Tests?\.java$/.test(file);

/** Data, or code in a folder of helpers, that lies outside the usual homes of source. */
export function mayServeTests(file: string, isCode: boolean): boolean {
  if (/(^|\/)(src|lib|app|pkg|internal)\//.test(file)) return false;
  return !isCode || /(^|\/)(helpers?|support|stubs|fakes|factories)\//.test(file);
}

/** Prose and housekeeping: a change to it alone leaves nothing to prove. */
export function isProse(file: string): boolean {
  return file === CONFIG_FILE || PROSE_FILES.test(file) || HOUSEKEEPING.test(file);
}
