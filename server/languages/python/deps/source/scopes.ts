import { remember } from '../../../../formats/maps';
import {
  readStatements,
  scopeOf,
  splitAtCommas,
  type PythonStatement,
  type PythonToken,
} from '../../formats/statements';
import { boundNames, parametersOf } from './bindings';
import { bindingOf, importsOf, type PythonImport } from './imports';

/** A function, a class, or nothing for the module itself. */
export type PythonScope = PythonStatement | undefined;

/** A statement that gives a name a value. */
export interface NameBinding {
  statement: PythonStatement;
  imported?: PythonImport;
  isParameter?: boolean;
}

/** The index of the bracket that closes the one at `open`. */
export function closingOf(tokens: PythonToken[], open: number): number {
  let at = open + 1;
  while (at < tokens.length && tokens[at]?.depth !== tokens[open]?.depth) at += 1;
  return at;
}

/** The comma-separated parts inside the bracket at `open`. */
export function partsIn(tokens: PythonToken[], open: number): PythonToken[][] {
  return splitAtCommas(tokens.slice(open + 1, closingOf(tokens, open)));
}

/** A function's parameters, or a class's bases. */
export function headerParts({ tokens }: PythonStatement): PythonToken[][] {
  const open = tokens.findIndex(({ text, depth }) => text === '(' && depth === 0);
  return open < 0 ? [] : partsIn(tokens, open);
}

/** Each decorator's dotted name, as tokens. */
export function decoratorsOf(statement: PythonStatement): PythonToken[][] {
  const decorators: PythonToken[][] = [];
  for (let above = statement.previous; above?.keyword === '@'; above = above.previous) {
    const call = above.tokens.findIndex(({ text }) => text === '(');
    decorators.push(above.tokens.slice(1, call < 0 ? undefined : call));
  }
  return decorators;
}

/** One file's statements, with the names that each scope binds. */
export class ScopedModule {
  readonly statements: PythonStatement[];
  private readonly bodies = new Map<PythonScope, PythonStatement[]>();
  private readonly bindings = new Map<PythonScope, Map<string, NameBinding[]>>();
  private readonly shared: PythonStatement[];

  /** `dotted` is its name and `home` that of its package. Both are empty for a file of the project. */
  constructor(
    readonly text: string,
    readonly dotted: string[] = [],
    readonly home: string[] = [],
    readonly isStub = false,
  ) {
    this.statements = readStatements(text);
    for (const statement of this.statements)
      remember(this.bodies, scopeOf(statement), () => []).push(statement);
    this.shared = this.statements.filter(({ keyword }) => keyword === 'global' || keyword === 'nonlocal');
  }

  namesIn(scope: PythonScope): Map<string, NameBinding[]> {
    return remember(this.bindings, scope, () => {
      const names = new Map<string, NameBinding[]>();
      const bind = (name: string, binding: NameBinding): unknown =>
        remember(names, name, () => []).push(binding);
      if (scope) for (const name of parametersOf(scope)) bind(name, { statement: scope, isParameter: true });
      for (const statement of this.bodies.get(scope) ?? []) {
        const imports = importsOf(statement);
        for (const imported of imports) bind(bindingOf(imported).name, { statement, imported });
        if (imports.length === 0) for (const name of boundNames(statement)) bind(name, { statement });
      }
      // An inner function that declares a name `global` or `nonlocal` may give it another value.
      for (const statement of this.shared)
        for (const name of boundNames(statement)) if (names.has(name)) bind(name, { statement });
      return names;
    });
  }

  /** The bindings that a name in a statement means. A method doesn't see its class's names. */
  lookUp(name: string, statement: PythonStatement): NameBinding[] | undefined {
    const own = scopeOf(statement);
    for (let scope = own; scope; scope = scopeOf(scope)) {
      const found = scope === own || scope.keyword === 'def' ? this.namesIn(scope).get(name) : undefined;
      if (found) return found;
    }
    return this.namesIn(undefined).get(name);
  }

  /** Whether a later `from … import *` may bind the name anew, as `from datetime import *` does `datetime`. */
  mayBeReplaced([first]: NameBinding[]): boolean {
    const startOf = (binding?: NameBinding): number => binding?.statement.tokens[0]?.start ?? 0;
    return (this.namesIn(undefined).get('*') ?? []).some((star) => startOf(star) > startOf(first));
  }

  /** The statements of a class's methods that assign to `self.name`. */
  assignmentsIn(owner: PythonStatement, name: string): PythonStatement[] {
    const isTarget = ({ tokens }: PythonStatement): boolean => {
      const equals = tokens.findLastIndex(({ text, depth }) => depth === 0 && text === '=');
      return tokens.some(
        ({ text }, at) =>
          at < equals &&
          text === name &&
          tokens[at - 2]?.text === 'self' &&
          /^[=:,)]$/.test(tokens[at + 1]?.text ?? ''),
      );
    };
    return (this.bodies.get(owner) ?? []).flatMap((method) => this.bodies.get(method) ?? []).filter(isTarget);
  }

  /** A compound statement with its body. */
  textOf(statement: PythonStatement): string {
    let last = statement;
    while (last.body.length > 0) last = last.body.at(-1) ?? last;
    return this.text.slice(statement.tokens[0]?.start, last.tokens.at(-1)?.end);
  }
}
