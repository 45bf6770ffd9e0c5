import type { DeepSource } from '../../../deps/ecosystem';
import { folderOf, type Project } from '../../../deps/project/project';
import type { ToolRun } from '../../../deps/tools/run';
import { askChecker, type NameError } from '../../../deps/tools/checker';
import { identifierOf } from '../formats/cargo';
import { namesIn } from '../replay/failures';
import { presenceOf } from './installed';
import { externsOver } from './resolve/package';

const CHECK = ['cargo', 'check', '--offline', '--all-targets', '--keep-going', '--quiet', '--color=never'];
/** An error in the long form: its summary, its place, and the code and notes below. */
const ERROR = /^error\[E\d+\]: (.*)\n +--> (.+):(\d+):(\d+)\n((?:.+\n)*)/gm;
/** Local names, whole crates, which are looked up elsewhere, and real methods whose trait is not imported. */
const NO_INVENTION =
  /^.*in this scope|undeclared|unlinked crate|no external crate|implemented but not in scope/;

const prepare: ToolRun['prepare'] = ({ env, cache }) => {
  // A wrapper such as sccache needs a server, which is out of reach.
  Object.assign(env, {
    CARGO_TARGET_DIR: cache,
    CARGO_BUILD_BUILD_DIR: cache,
    RUSTC_WRAPPER: '',
    RUSTUP_AUTO_INSTALL: '0',
  });
};

/** Says which crate the missing name was sought in, going by the paths in the error and the file's imports. */
function describe(
  project: Project,
  source: DeepSource,
  summary: string,
  notes: string,
): Pick<NameError, 'message' | 'isOwn'> {
  const owner =
    /(?:for|on type|in|^struct|^variant)[\w ]* `[&\s]*(?:mut )?(?:\w+::)*(\w+)/.exec(summary)?.[1] ?? '\0';
  const imports = source.text.match(new RegExp(`\\buse [^;]*\\b${owner}\\b`, 'g')) ?? [];
  const context = [summary, ...imports, notes].join('\n');
  const [crate] = externsOver(project, folderOf(source.file))
    .map((one) => ({ ...one, at: context.search(`\\b${identifierOf(one.dependency.key)}(::|\`|-\\d)`) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at);
  const version = crate && presenceOf(project, crate.folder, crate.dependency)?.version;
  const declaration = new RegExp(`\\b(struct|enum|trait|mod) ${owner}\\b`);
  const isDeclaredIn = (file: string): boolean =>
    file.endsWith('.rs') && !project.folders.isPassedOver(file) && declaration.test(project.read(file) ?? '');
  const isOwn =
    /`(crate|self|super)\b|^file not found/.test(summary) ||
    crate?.dependency.path !== undefined ||
    project.files.some(isDeclaredIn);
  const release = version && !isOwn ? ` The project uses ${crate.dependency.name} ${version}.` : '';
  return {
    message: `The Rust compiler says: ${summary.replace(' in the current scope', '')}.${release}`,
    isOwn,
  };
}

export const lookDeep = askChecker({
  homeOf: (project, file) => project.above(file, 'Cargo.toml').map(folderOf)[0],
  runFor: (_, __, folder) => ({ name: 'cargo', argv: CHECK, folder, needsCopy: true, prepare }),
  errorsIn: (output) => Array.from(output.matchAll(ERROR), (match) => ({ file: match[2] ?? '', match })),
  namesIn(project, source, { match: [, summary = '', , line, column, notes = ''] }) {
    if (NO_INVENTION.test(`${summary}\n${notes}`)) return [];
    const { message, isOwn } = describe(project, source, summary, notes);
    const error = { line: Number(line), column: Number(column), isOwn };
    const kind = summary.includes('for module') ? 'missing-module' : 'missing-symbol';
    // One error may list several imports.
    return namesIn(summary.replaceAll('`, `', '` unresolved import `')).map((name) => {
      // Of rustc's suggestions, only an item of the very same name is passed on.
      const home = new RegExp(`consider importing [^]*?([\\w:]+::${name})\\b`).exec(notes)?.[1];
      return { ...error, kind, name, message: message + (home ? ` An item of that name is ${home}.` : '') };
    });
  },
});
