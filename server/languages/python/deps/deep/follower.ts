import type { Project } from '../../../../deps/project/project';
import { remember } from '../../../../formats/maps';
import { contentOf, readStatements, scopeOf, type PythonToken } from '../../formats/statements';
import { findDotted, stubOf } from '../installed/modules';
import { innerNames } from '../source/bindings';
import { guardOf } from '../source/guards';
import type { PythonImport } from '../source/imports';
import {
  closingOf,
  decoratorsOf,
  headerParts,
  partsIn,
  ScopedModule,
  type NameBinding,
} from '../source/scopes';
import {
  isSameValue,
  PLAIN_DECORATOR,
  type FunctionValue,
  type ObjectValue,
  type PythonDefinition,
  type PythonValue,
} from './values';

/** Hears of each step along `a.b(c).d`, with the index of the name or the bracket. */
export interface ChainListener {
  member(owner: PythonValue, at: number): void;
  call(callee: PythonValue, open: number): void;
}

/** Bases of the standard library that give a class no public member and no parameter. */
const EMPTY_BASE = /^(object|Generic|Protocol|ABC|(Abstract)?(Async)?(ContextManager|Iterable|Iterator))$/;

const lastName = (tokens: PythonToken[]): string =>
  tokens.slice(0, tokens.findIndex(({ text }) => text === '[') >>> 0).at(-1)?.text ?? '';

function agreed(values: (PythonValue | undefined)[]): PythonValue | undefined {
  return values.every((value) => isSameValue(value, values[0])) ? values[0] : undefined;
}

/**
 * Follows a name to the installed module, class or function that it stands for. It goes only by what is written: imports,
 * single assignments, constructor calls and annotations. It infers nothing, and gives up at the first doubt.
 */
export class Follower {
  private readonly modules = new Map<string, ScopedModule | undefined>();
  private readonly meanings = new Map<unknown, PythonValue | undefined>();

  /** `isInstalled` says whether the project's import of a top-level module gets the copy under `roots`. */
  constructor(
    private readonly project: Project,
    private readonly roots: string[],
    private readonly isInstalled: (module: ScopedModule, top: string) => boolean,
  ) {}

  /** The value of the chain that begins at `from`, and where the chain ends or was lost. */
  follow(
    place: PythonDefinition,
    tokens: PythonToken[],
    from: number,
    listener?: ChainListener,
  ): [PythonValue | undefined, number] {
    const first = tokens[from];
    if (first?.kind !== 'name') return [undefined, from];
    const isOwnAttribute = first.text === 'self' && tokens[from + 1]?.text === '.';
    let value = isOwnAttribute
      ? this.ownAttribute(place, tokens[from + 2]?.text ?? '')
      : this.named(place, first.text);
    let at = from + (isOwnAttribute ? 3 : 1);
    while (value) {
      const name = tokens[at + 1];
      if (tokens[at]?.text === '.' && name?.kind === 'name') {
        listener?.member(value, at + 1);
        [value, at] = [this.memberOf(value, name.text), at + 2];
      } else if (tokens[at]?.text === '(') {
        listener?.call(value, at);
        [value, at] = [this.resultOf(value), closingOf(tokens, at) + 1];
      } else if (tokens[at]?.text === '[' && value.kind === 'class') at = closingOf(tokens, at) + 1;
      else break;
    }
    return [value, at];
  }

  valueOf(place: PythonDefinition, tokens: PythonToken[]): PythonValue | undefined {
    const [value, end] = this.follow(place, tokens, 0);
    return end === tokens.length ? value : undefined;
  }

  /** The module that an import statement takes from. */
  sourceOf(module: ScopedModule, { level, module: typed }: PythonImport): string[] | undefined {
    const path = typed.map(({ text }) => text);
    if (module.dotted.length === 0)
      return level === 0 && this.isInstalled(module, path[0] ?? '') ? path : undefined;
    return level === 0 ? path : [...module.home.slice(0, module.home.length + 1 - level), ...path];
  }

  /** A class's direct bases. One that can't be followed is given by its last name. */
  basesOf(definition: PythonDefinition): (ObjectValue | string)[] {
    return headerParts(definition.statement)
      .filter((part) => part[1]?.text !== '=')
      .flatMap((part): (ObjectValue | string)[] => {
        const base = this.valueOf(definition, part);
        if (base?.kind === 'class' && base.statement !== definition.statement) return [base];
        return EMPTY_BASE.test(lastName(part)) ? [] : [lastName(part)];
      });
  }

  /** A class and all its bases. */
  lineageOf(definition: ObjectValue): (ObjectValue | string)[] {
    const lineage: (ObjectValue | string)[] = [definition];
    const isNew = (base: ObjectValue | string): boolean =>
      typeof base === 'string' ||
      !lineage.some((other) => typeof other !== 'string' && other.statement === base.statement);
    for (const one of lineage) if (typeof one !== 'string') lineage.push(...this.basesOf(one).filter(isNew));
    return lineage;
  }

  /** The classes whose own body may give an attribute; nothing if an unknown base may come before them. */
  definersOf(owner: ObjectValue, name: string, depth = 0): ObjectValue[] | undefined {
    if (owner.module.namesIn(owner.statement).has(name)) return [owner];
    const found = this.basesOf(owner).map((base) =>
      typeof base === 'string' || depth > 20 ? undefined : this.definersOf(base, name, depth + 1),
    );
    return found.every((some) => some !== undefined) ? found.flat() : undefined;
  }

  memberOf(owner: PythonValue, name: string): PythonValue | undefined {
    if (owner.kind === 'function') return undefined;
    if (owner.kind === 'module') return this.exported(owner.dotted, name);
    const classes = this.lineageOf(owner).filter((one) => typeof one !== 'string');
    const assigned = classes.flatMap(({ module, statement }) =>
      module.assignmentsIn(statement, name).map((one) => ({ module, statement: one })),
    );
    const declared = (this.definersOf(owner, name) ?? []).flatMap(({ module, statement }) =>
      (module.namesIn(statement).get(name) ?? []).map((one) => ({ module, statement: one.statement })),
    );
    if (assigned.length > 0 || declared.some(({ statement }) => statement.keyword !== 'def')) {
      const value =
        owner.kind === 'instance'
          ? agreed([...declared, ...assigned].map((one) => this.assigned(one)))
          : undefined;
      return value?.kind === 'instance' ? { ...value, mayBeSubclass: true } : undefined;
    }
    const [first] = declared;
    if (!first) return undefined;
    if (!decoratorsOf(first.statement).some((one) => /property$/.test(lastName(one))))
      return { kind: 'function', definitions: declared, receiver: owner };
    return owner.kind === 'instance' ? this.returned(first, owner) : undefined;
  }

  private moduleAt(dotted: string[]): ScopedModule | undefined {
    return remember(this.modules, dotted.join('.'), () => {
      const found = findDotted(this.project, this.roots, dotted);
      const file = found?.source ?? stubOf(this.project, this.roots, dotted);
      const home = found?.folders.length ? dotted : dotted.slice(0, -1);
      return file ? new ScopedModule(this.project.skim(file) ?? '', dotted, home, !found?.source) : undefined;
    });
  }

  /** A name that leads back to itself has no known value. */
  private once(key: unknown, find: () => PythonValue | undefined): PythonValue | undefined {
    if (!this.meanings.has(key)) this.meanings.set(key, undefined).set(key, find());
    return this.meanings.get(key);
  }

  private submodule(dotted: string[]): PythonValue | undefined {
    return findDotted(this.project, this.roots, dotted) && { kind: 'module', dotted };
  }

  private exported(dotted: string[], name: string): PythonValue | undefined {
    return this.once([...dotted, name].join('.'), () => {
      const module = this.moduleAt(dotted);
      const names = module?.namesIn(undefined);
      const bindings = names?.get(name);
      if (module && bindings) return this.bound(module, name, bindings);
      const starred = (names?.get('*') ?? []).flatMap(({ imported }) => {
        const source = module && imported && this.sourceOf(module, imported);
        return (source && this.exported(source, name)) || [];
      });
      const submodule = this.submodule([...dotted, name]);
      return agreed(submodule ? [submodule, ...starred] : starred);
    });
  }

  private named({ module, statement }: PythonDefinition, name: string): PythonValue | undefined {
    if (innerNames(statement).includes(name)) return undefined;
    const bindings = module.lookUp(name, statement);
    if (!bindings) return module.dotted.length > 0 ? this.exported(module.dotted, name) : undefined;
    const mayBeReplaced = module.dotted.length === 0 && module.mayBeReplaced(bindings);
    return mayBeReplaced ? undefined : this.bound(module, name, bindings);
  }

  private bound(module: ScopedModule, name: string, bindings: NameBinding[]): PythonValue | undefined {
    return this.once(bindings, () => {
      const isInstalled = module.dotted.length > 0;
      if (
        isInstalled &&
        bindings.every(({ statement, isParameter }) => statement.keyword === 'def' && !isParameter)
      )
        return { kind: 'function', definitions: bindings.map(({ statement }) => ({ module, statement })) };
      return agreed(
        bindings.map(({ statement, imported, isParameter }) => {
          const place = { module, statement };
          if (imported)
            return !isInstalled && guardOf(statement) === 'optional'
              ? undefined
              : this.imported(module, imported);
          if (isParameter)
            return this.annotated(
              place,
              headerParts(statement)
                .find(([first]) => first?.text === name)
                ?.slice(1) ?? [],
            );
          if (statement.keyword === 'class') return isInstalled ? { kind: 'class', ...place } : undefined;
          return statement.keyword === 'with' ? this.entered(place, name) : this.assigned(place);
        }),
      );
    });
  }

  private imported(module: ScopedModule, one: PythonImport): PythonValue | undefined {
    const source = this.sourceOf(module, one);
    if (!source) return undefined;
    if (!one.member) return this.submodule(one.alias ? source : source.slice(0, 1));
    const isOwn = source.join() === module.dotted.join();
    return isOwn ? this.submodule([...source, one.member.text]) : this.exported(source, one.member.text);
  }

  private ownAttribute({ module, statement }: PythonDefinition, name: string): PythonValue | undefined {
    const method = scopeOf(statement);
    const owner = method && scopeOf(method);
    if (owner?.keyword !== 'class' || module.namesIn(owner).has(name)) return undefined;
    const value = agreed(
      module.assignmentsIn(owner, name).map((one) => this.assigned({ module, statement: one })),
    );
    return value?.kind === 'instance' ? { ...value, mayBeSubclass: true } : undefined;
  }

  /** `name = value`, `self.name = value`, or either with an annotation. */
  private assigned(place: PythonDefinition): PythonValue | undefined {
    const { tokens } = place.statement;
    return this.once(place.statement, () => {
      const rest = tokens.slice(tokens[0]?.text === 'self' ? 3 : 1);
      const open = rest.findIndex(({ text }) => text === '(');
      if (rest[open - 1]?.text === 'partial' && closingOf(rest, open) === rest.length - 1) {
        const wrapped = this.valueOf(place, partsIn(rest, open)[0] ?? []);
        return wrapped?.kind === 'function' ? wrapped : undefined;
      }
      return rest[0]?.text === '=' ? this.valueOf(place, rest.slice(1)) : this.annotated(place, rest);
    });
  }

  private entered(place: PythonDefinition, name: string): PythonValue | undefined {
    const { tokens } = place.statement;
    const isAsync = tokens[0]?.text === 'async';
    const [manager, end] = this.follow(place, tokens, isAsync ? 2 : 1);
    if (manager?.kind !== 'instance' || tokens[end]?.text !== 'as' || tokens[end + 1]?.text !== name)
      return undefined;
    const enter = this.memberOf(manager, isAsync ? '__aenter__' : '__enter__');
    const returnsItself = ({ statement }: PythonDefinition): boolean =>
      statement.body
        .at(-1)
        ?.tokens.map(({ text }) => text)
        .join(' ') === 'return self';
    return enter?.kind === 'function' && enter.definitions.every(returnsItself) ? manager : undefined;
  }

  /** `tokens` begin with the colon or the arrow, and may go on with a value. */
  private annotated(place: PythonDefinition, [mark, ...rest]: PythonToken[]): ObjectValue | undefined {
    if (mark?.text !== ':' && mark?.text !== '->') return undefined;
    let tokens = rest.slice(
      0,
      rest.findIndex(({ text, depth }) => text === '=' && depth === mark.depth) >>> 0,
    );
    if (tokens.length === 1 && tokens[0]?.kind === 'string')
      tokens = readStatements(contentOf(tokens[0]).text)[0]?.tokens ?? [];
    if (lastName(tokens) === 'Optional')
      tokens =
        partsIn(
          tokens,
          tokens.findIndex(({ text }) => text === '['),
        )[0] ?? [];
    const value = this.valueOf(place, tokens.at(-1)?.text === 'None' ? tokens.slice(0, -2) : tokens);
    if (value?.kind !== 'class' || headerParts(value.statement).some((base) => lastName(base) === 'Protocol'))
      return undefined;
    return { ...value, kind: 'instance', mayBeSubclass: true };
  }

  private returned(definition: PythonDefinition, receiver: ObjectValue | undefined): PythonValue | undefined {
    const { tokens } = definition.statement;
    const annotation = tokens.slice(tokens.findIndex(({ text }) => text === '->') >>> 0);
    if (tokens[0]?.text === 'async') return undefined;
    if (lastName(annotation) === 'Self')
      return receiver && { ...receiver, kind: 'instance', mayBeSubclass: true };
    return this.annotated(definition, annotation);
  }

  private resultOf(callee: PythonValue): PythonValue | undefined {
    if (callee.kind === 'class') return { ...callee, kind: 'instance' };
    return callee.kind === 'function' ? this.resultOfFunction(callee) : undefined;
  }

  private resultOfFunction({ definitions, receiver }: FunctionValue): PythonValue | undefined {
    const isPlain = ({ statement }: PythonDefinition): boolean =>
      decoratorsOf(statement).every((one) => PLAIN_DECORATOR.test(lastName(one)));
    return definitions.every(isPlain)
      ? agreed(definitions.map((one) => this.returned(one, receiver)))
      : undefined;
  }
}
