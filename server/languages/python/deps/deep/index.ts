import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isWithin } from '../../../../deps/deep/look';
import type { DeepLook, DeepSource } from '../../../../deps/ecosystem';
import { folderOf, type Project } from '../../../../deps/project/project';
import { lacking, type Problem } from '../../../../deps/reference';
import { remember } from '../../../../formats/maps';
import { codeOf, titleOf, type PythonStatement, type PythonToken } from '../../formats/statements';
import { environmentOf, type Environment } from '../installed/environment';
import { homesOf } from '../installed/home';
import { installedDistribution, ownersOf, sitesOf } from '../installed/site';
import { importRoots } from '../resolve/own-code';
import { STANDARD_LIBRARY } from '../resolve/standard';
import { originOf } from '../resolve/top-level';
import { guardOf, testsEnvironment } from '../source/guards';
import { importsOf } from '../source/imports';
import { ClassJudge } from './classes';
import { checkExtras } from './extras';
import { Follower, type ChainListener } from './follower';
import { namesOfModuleWithout } from '../installed/module-names';
import { checkOwnImport } from './own-imports';
import { partsIn, ScopedModule } from '../source/scopes';
import { PythonSuppliers } from '../installed/suppliers';
import type { PythonValue } from './values';

const EXPECTS_ERROR = /^(with\b.*[rR]aises|except\b.*\b(Type|Attribute)Error)/;

/** Whether the code around a statement is written for a name's absence, or tests that it is refused. */
function isGuarded(statement: PythonStatement): boolean {
  for (let clause = statement.parent; clause; clause = clause.parent) {
    const guard = clause.keyword === 'try' ? clause.next : clause;
    if (guard && EXPECTS_ERROR.test(codeOf(guard))) return true;
  }
  return guardOf(statement) === 'optional' || testsEnvironment(statement);
}

/** Holds code against the modules under `roots`: the packages of an environment, or without one the project's own. */
class ModuleChecker {
  private readonly follower: Follower;
  private readonly classes: ClassJudge;
  private readonly installedFor = new Map<ScopedModule, (top: string) => boolean>();

  constructor(
    private readonly project: Project,
    private readonly roots: string[],
    private readonly environment?: Environment,
  ) {
    this.follower = new Follower(
      project,
      roots,
      (module, top) => this.installedFor.get(module)?.(top) ?? false,
    );
    this.classes = new ClassJudge(this.follower, new PythonSuppliers(project, roots));
  }

  check({ file, text }: DeepSource, module: ScopedModule, statements: PythonStatement[]): Problem[] {
    const site = {
      project: this.project,
      source: { file, text, isSnippet: false },
      folder: folderOf(file),
      code: text,
      own: [],
    };
    const answers = new Map<string, boolean>();
    const isInstalled = (top: string): boolean =>
      remember(answers, top, () => {
        const { library, doubt } = originOf(site, top);
        return library !== undefined && library !== STANDARD_LIBRARY && !doubt;
      });
    this.installedFor.set(module, isInstalled);
    const imported = (this.environment ? module.statements : [])
      .flatMap(importsOf)
      .flatMap(({ level, module: [top] }) => (level === 0 && top && isInstalled(top.text) ? [top.text] : []));
    return statements
      .flatMap((statement) => this.checkStatement(module, statement, [...new Set(imported)]))
      .filter(
        ({ name }) =>
          !new RegExp(
            `(attr|patch[.\\w]*)\\([^)]*["'.]${name}["']|\\.${name}\\b.*# *(type|pyright): *ignore`,
          ).test(text),
      );
  }

  private checkStatement(module: ScopedModule, statement: PythonStatement, imported: string[]): Problem[] {
    const { tokens } = statement;
    const problems: Problem[] = [];
    const checkMember = (owner: PythonValue, token: PythonToken | undefined, isCalled = false): void => {
      if (token?.kind !== 'name' || token.text.startsWith('_') || owner.kind === 'function') return;
      const known =
        owner.kind === 'module'
          ? namesOfModuleWithout(this.project, this.roots, owner.dotted, token.text)
          : this.classes.membersWithout(owner, token.text, isCalled, imported);
      if (known) problems.push(this.problemOf(token, owner, 'member', known));
    };
    const listener: ChainListener = {
      member: (owner, at) => checkMember(owner, tokens[at], tokens[at + 1]?.text === '('),
      call: (callee, open) => {
        if (callee.kind === 'module') return;
        for (const [name, equals] of partsIn(tokens, open)) {
          if (name?.kind !== 'name' || equals?.text !== '=') continue;
          const known = this.classes.keywordsWithout(callee, name.text);
          if (known) problems.push(this.problemOf(name, callee, 'parameter', known));
        }
      },
    };
    const imports = importsOf(statement);
    for (const one of imports) {
      const dotted = this.follower.sourceOf(module, one);
      if (dotted) checkMember({ kind: 'module', dotted }, one.member);
    }
    tokens.forEach((token, at) => {
      const begins =
        imports.length === 0 && token.kind === 'name' && /^[.(]$/.test(tokens[at + 1]?.text ?? '');
      if (!begins || /^(\.|def|class)$/.test(tokens[at - 1]?.text ?? '')) return;
      // A test of its class may show a value to be of another.
      if (!module.text.includes(`isinstance(${token.text},`))
        this.follower.follow({ module, statement }, tokens, at, listener);
    });
    return problems;
  }

  private problemOf(token: PythonToken, owner: PythonValue, role: string, known: string[]): Problem {
    const { project, environment } = this;
    const definition =
      owner.kind === 'function' ? owner.definitions[0] : owner.kind === 'module' ? undefined : owner;
    const dotted = owner.kind === 'module' ? owner.dotted : (definition?.module.dotted ?? []);
    const [top = ''] = dotted;
    const [distribution = top] = environment ? ownersOf(project, environment, top) : [];
    const release = [distribution, installedDistribution(project, environment, distribution)?.version]
      .filter(Boolean)
      .join(' ');
    const title = definition ? titleOf(definition.statement) : dotted.join('.');
    const homes = definition ? [] : homesOf(project, this.roots, top, token.text);
    const message = `"${title}" of ${environment ? `the installed ${release}` : 'this project'} has no ${role} "${token.text}".`;
    const problem = lacking(
      'missing-symbol',
      token,
      message,
      known.filter((one) => /^[a-z]/i.test(one)),
      { homes },
    );
    // An annotation binds nobody, and the import path may lead to another module of the same name.
    return environment ? problem : { ...problem, severity: 'warning', ownFile: true };
  }
}

/** The file as a module under the nearest import root, so that its own classes and relative imports are followed. */
function asOwnModule({ file, text }: DeepSource, roots: string[]): ScopedModule {
  const root = roots.find((one) => one === '' || file.startsWith(`${one}/`)) ?? '';
  const dotted = path.posix
    .relative(`/${root}`, `/${file}`)
    .replace(/\.pyw?$/, '')
    .split('/');
  const home = dotted.slice(0, -1);
  return new ScopedModule(text, dotted.at(-1) === '__init__' ? home : dotted, home);
}

function changedStatements(module: ScopedModule, { lines }: DeepSource): PythonStatement[] {
  return module.statements.filter(
    (one) => one.tokens.some(({ start }) => isWithin(lines, start)) && !isGuarded(one),
  );
}

export const lookDeep: DeepLook = async function* (sources, project, signal) {
  const checkers = new Map<Environment | string, ModuleChecker>();
  const checkOwn = (source: DeepSource, statements: PythonStatement[]): Problem[] => {
    const imports = statements
      .flatMap(importsOf)
      .flatMap((one) => checkOwnImport(project, source.file, one) ?? []);
    const roots = importRoots(project, folderOf(source.file));
    const module = asOwnModule(source, roots);
    const folders = roots.map((root) => project.absolute(root));
    const checker = remember(checkers, roots.join(), () => new ModuleChecker(project, folders));
    return [...imports, ...checker.check(source, module, changedStatements(module, source))];
  };
  for (const source of sources) {
    await nextTurn();
    signal?.throwIfAborted();
    for (const problem of checkExtras(project, source)) yield [source, problem];
    if (!/\.pyw?$/.test(source.file)) continue;
    const module = new ScopedModule(source.text);
    const statements = changedStatements(module, source);
    for (const problem of source.skipsOwnFiles ? [] : checkOwn(source, statements)) yield [source, problem];
    // A script with dependencies of its own runs in another environment.
    const environment = source.text.includes('# /// script')
      ? undefined
      : environmentOf(project, folderOf(source.file));
    const sites = sitesOf(project, environment).flatMap((site) => site.roots);
    const checker =
      environment && remember(checkers, environment, () => new ModuleChecker(project, sites, environment));
    for (const problem of checker?.check(source, module, statements) ?? []) yield [source, problem];
  }
};
