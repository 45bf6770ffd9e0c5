import type { Project } from '../../../../deps/project/project';
import { boundNames } from '../source/bindings';
import { bindingOf, importsOf } from '../source/imports';
import { codeOf, contentOf, readStatements, scopeOf, type PythonStatement } from '../../formats/statements';

/** What a module's text says about its names. */
interface ModuleOutline {
  names: Set<string>;
  /** Names that only `from . import name` binds, and that therefore mean the submodule. */
  submodules: Set<string>;
  stars: { level: number; module: string[] }[];
  /** Its `__all__`, when that is spelled out. */
  listed?: string[];
  /** It writes to its own namespace while it runs. */
  makesNames: boolean;
  /** It does that, or answers for names that it doesn't have. */
  isDynamic: boolean;
  /** It may supply submodules that are no files. */
  hasImportHooks: boolean;
}

const IMPORT_HOOKS =
  /\bmodules\[.*\]=(?!=)|\bmodules\.(setdefault|update)\(|meta_path|path_hooks|__path__(\+?=(?!=)|\[.*\]=|\.(append|insert|extend))|declare_namespace|\bapipkg\b/;
const MADE_NAMES =
  /\bglobals\(\)(?!\[[^\]]*\](?!=[^=])|\.(get|keys|items)\()|\bmodules(\[|\.get\()__name__|\bexec\(|\._convert_?\(|global_enum|f_globals|import_module\(__name__/;
/** At the top level, a call that is handed the module's name or namespace can add to it. */
const HANDS_ITSELF_OVER =
  /(?<!getLogger|get_logger|version|filterwarnings)\((.*[,=])?__name__[,)]|^setattr\(|__dict__|\b(locals|vars)\(\)/;

/** Whether the call goes to a function of this module that never uses its one parameter. */
function isIgnoredBy(call: string, statements: PythonStatement[]): boolean {
  const callee = /^(\w+)\((locals|vars)\(\)\)$/.exec(call)?.[1];
  const definition = statements.find(
    ({ keyword, tokens }) => keyword === 'def' && tokens[1]?.text === callee,
  );
  const parameter = definition?.tokens[3];
  const uses = ({ tokens, body }: PythonStatement): boolean =>
    tokens.some((token) => token !== parameter && token.text === parameter?.text) || body.some(uses);
  return definition !== undefined && parameter?.kind === 'name' && !uses(definition);
}

function readOutline(text: string): ModuleOutline {
  const outline: ModuleOutline = {
    names: new Set(),
    submodules: new Set(),
    stars: [],
    makesNames: false,
    isDynamic: false,
    hasImportHooks: false,
  };
  const listings: PythonStatement[] = [];
  const bind = (name: string, isSubmodule = false): void => {
    if (!isSubmodule) outline.submodules.delete(name);
    else if (!outline.names.has(name)) outline.submodules.add(name);
    outline.names.add(name);
  };
  const statements = readStatements(text);
  for (const statement of statements) {
    const isTop = !scopeOf(statement);
    const code = codeOf({ ...statement, tokens: statement.tokens.filter(({ kind }) => kind !== 'string') });
    outline.hasImportHooks ||= IMPORT_HOOKS.test(code);
    outline.makesNames ||=
      MADE_NAMES.test(code) || (isTop && HANDS_ITSELF_OVER.test(code) && !isIgnoredBy(code, statements));
    if (code.includes('__all__')) listings.push(statement);
    if (!isTop && statement.keyword !== 'global') continue;
    const imports = importsOf(statement);
    for (const one of imports) {
      if (one.member?.text === '*')
        outline.stars.push({ level: one.level, module: one.module.map(({ text }) => text) });
      else bind(bindingOf(one).name, one.level === 1 && one.module.length === 0 && !one.alias);
    }
    if (imports.length === 0) for (const name of boundNames(statement)) bind(name);
  }
  const listed = listings.flatMap(({ tokens }) =>
    tokens.filter(({ kind }) => kind === 'string').map((token) => contentOf(token).text),
  );
  for (const name of listed) outline.names.add(name);
  const isSpelledOut = ({ tokens }: PythonStatement): boolean =>
    tokens.slice(1).every(({ kind }) => kind !== 'name');
  if (listings.length > 0 && listings.every(isSpelledOut) && !listings.some(({ parent }) => parent))
    outline.listed = listed;
  outline.makesNames ||= outline.hasImportHooks;
  outline.isDynamic = outline.makesNames || outline.names.has('__getattr__');
  return outline;
}

export function outlineOf(project: Project, source: string | undefined): ModuleOutline | undefined {
  return source === undefined ? undefined : project.parsed(source, readOutline);
}
