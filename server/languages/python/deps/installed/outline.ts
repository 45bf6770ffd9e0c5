import type { Project } from '../../../../deps/project/project';
import { boundNames } from '../source/bindings';
import { codeOf, contentOf, scopeOf, type PythonStatement } from '../../formats/statements';
import { ScopedModule, type NameBinding } from '../source/scopes';

/** What a module's text says about its names. */
interface ModuleOutline {
  names: Set<string>;
  /** Names that only `from . import name` binds, and that therefore mean the submodule. */
  submodules: Set<string>;
  stars: { level: number; module: string[] }[];
  /** Its `__all__` is spelled out. */
  isListed: boolean;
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
  const module = new ScopedModule(text);
  const { statements } = module;
  const bindings = module.namesIn(undefined);
  const listings: PythonStatement[] = [];
  let [hasImportHooks, makesNames] = [false, false];
  for (const statement of statements) {
    const code = codeOf({ ...statement, tokens: statement.tokens.filter(({ kind }) => kind !== 'string') });
    const handsItselfOver =
      !scopeOf(statement) && HANDS_ITSELF_OVER.test(code) && !isIgnoredBy(code, statements);
    hasImportHooks ||= IMPORT_HOOKS.test(code);
    makesNames ||= hasImportHooks || MADE_NAMES.test(code) || handsItselfOver;
    if (code.includes('__all__')) listings.push(statement);
  }
  const listed = listings.flatMap(({ tokens }) =>
    tokens.filter(({ kind }) => kind === 'string').map((token) => contentOf(token).text),
  );
  const globals = statements.filter(({ keyword }) => keyword === 'global').flatMap(boundNames);
  const names = new Set([...bindings.keys(), ...globals, ...listed].filter((name) => name !== '*'));
  const isSubmodule = ({ imported }: NameBinding): boolean =>
    imported?.level === 1 && imported.module.length === 0 && !imported.alias;
  const isSpelledOut = ({ tokens, parent }: PythonStatement): boolean =>
    !parent && tokens.slice(1).every(({ kind }) => kind !== 'name');
  return {
    names,
    submodules: new Set([...bindings].filter(([, all]) => all.every(isSubmodule)).map(([name]) => name)),
    stars: (bindings.get('*') ?? []).flatMap(({ imported }) =>
      imported ? { level: imported.level, module: imported.module.map((part) => part.text) } : [],
    ),
    isListed: listings.length > 0 && listings.every(isSpelledOut),
    makesNames,
    isDynamic: makesNames || names.has('__getattr__'),
    hasImportHooks,
  };
}

export function outlineOf(project: Project, source: string | undefined): ModuleOutline | undefined {
  return source === undefined ? undefined : project.parsed(source, readOutline);
}
