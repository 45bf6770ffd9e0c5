// What a path suggests about a file. These are guesses: `classify.ts` decides, and use by the code overrules them.
import path from 'node:path';
import { CONFIG_FILE } from '../project/config';

const CERTAIN_FOLDERS =
  /^(__(tests?|specs?|mocks|snapshots|fixtures|image_snapshots|testfixtures)__|testdata|test[_-]data)$/;
const LIKELY_FOLDERS =
  /^(tests?|specs?|e2e|fixtures?|mocks?|snapshots|goldens?|expected|cypress|testing|(unit|integration|e2e|functional)[_-]?tests?|tests?[_-]?(unit|utils?|helpers?|support|fixtures|files|cases|suite|resources|d|dts))$/i;

/** Projects and tests in such a folder are data, or somebody else's. */
export const SAMPLE_FOLDER = /(^|\/)(_*fixtures?_*|testdata|vendor|node_modules)\//;
export const DOCUMENT = /\.(md|mdx|markdown|mkd|mdown|rst|adoc|pod|tex)$/i;
export const NOTICE =
  /(^|\/)(README|LICEN[CS]E|CHANGE(LOG|S)|HISTORY|NEWS|AUTHORS|CONTRIBUTORS|NOTICE|CODEOWNERS)(\.(txt|md|markdown|rst|adoc))?$/i;
const HOUSEKEEPING =
  /^\.(github|gitlab|circleci|ci|vscode|idea|changeset|husky|claude|cursor|codex|gemini|clinerules|devcontainer)\/(?!.*\.([cm]?[jt]s|py)$)|(^|\/)(\.(git(ignore|attributes|keep|modules)|gitlab-ci\.yml|editorconfig|npmignore|mailmap|pre-commit-config\.yaml|prettier\w*(\.\w+)?|eslint\w*(\.\w+)?)|(eslint|prettier)\.config\.\w+)$|\.(log|orig|rej)$/;

/** The folder above this file that is named like a folder of tests. A `certain` one never holds production code. */
export function testFolderOf(file: string): { name: string; certain: boolean } | undefined {
  const folders = path.posix.dirname(file).split('/');
  const certain = folders.find((folder) => CERTAIN_FOLDERS.test(folder));
  const name = certain ?? folders.find((folder) => LIKELY_FOLDERS.test(folder));
  return name === undefined ? undefined : { name, certain: certain !== undefined || /^tests?\//.test(file) };
}

export const isNamedLikeTests = (file: string): boolean =>
  /(^|\/)test_[^/]+\.py$|[._-](test|spec)\.\w+$|Tests?\.java$/.test(file);

/** Documentation in its usual places, and the repository's housekeeping. Markdown elsewhere may be a prompt or a template. */
export function isProse(file: string): boolean {
  const isDocumentation = /^docs?\//.test(file)
    ? DOCUMENT.test(file) || /\.(txt|png|jpe?g|gif|svg)$/.test(file)
    : DOCUMENT.test(file) && !file.includes('/');
  return isDocumentation || file === CONFIG_FILE || NOTICE.test(file) || HOUSEKEEPING.test(file);
}
