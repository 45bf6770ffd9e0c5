import { assemblyOf, hasWord } from '../../../../deps/deep/package-code';
import { wordSet } from '../../../../deps/table';
import { titleOf } from '../../formats/statements';
import type { Follower } from './follower';
import { decoratorsOf, headerParts } from '../source/scopes';
import { isAttribute, isPatch, isQuoted, ownCodeMatches, type PythonSuppliers } from '../installed/suppliers';
import { PLAIN_DECORATOR, type FunctionValue, type ObjectValue, type PythonDefinition } from './values';

const MAPPING = /^(dict|Dict|(Mutable)?Mapping)$/;
const MAPPING_MEMBERS = wordSet('clear copy fromkeys get items keys pop popitem setdefault update values');
/** What `type` and `ABCMeta` give every class. */
const CLASS_MEMBERS = wordSet('mro register');
const ANSWERS_ANYTHING = ['__getattr__', '__getattribute__', '__get__'];
const SETS_BY_NAME = /\bsetattr\((self|cls)|__setattr__\(|(self\.__dict__|vars\(self\))(\.update|\[| =)/;
/** The name of a function that is called with `self` or `cls` among its arguments. */
const HANDED_SELF = /(?<!def )\b\w+(?=\(([^()]*[,=])?\s*(self|cls)\s*[,)])/g;
const RECORD_DECORATOR = /^(dataclass|define|frozen|s|attrs)$/;

const topsOf = (definitions: PythonDefinition[]): string[] => [
  ...new Set(definitions.map(({ module }) => module.dotted[0] ?? '')),
];

/** Says what installed classes and functions provably lack. Each method gives the real names, or nothing when in doubt. */
export class ClassJudge {
  constructor(
    private readonly follower: Follower,
    private readonly suppliers: PythonSuppliers,
  ) {}

  /** `imported` are the packages that the file imports, which may add to one another's classes. */
  membersWithout(
    owner: ObjectValue,
    name: string,
    isCalled: boolean,
    imported: string[],
  ): string[] | undefined {
    const { follower, suppliers } = this;
    const lineage = follower.lineageOf(owner);
    const classes = lineage.filter((one) => typeof one !== 'string');
    const known = classes.flatMap(({ module, statement }) => [...module.namesIn(statement).keys()]);
    if (
      known.includes(name) ||
      CLASS_MEMBERS.has(name) ||
      (owner.kind === 'instance' && ANSWERS_ANYTHING.some((one) => known.includes(one)))
    )
      return undefined;
    if (
      lineage.some((base) => typeof base === 'string' && (!MAPPING.test(base) || MAPPING_MEMBERS.has(name)))
    )
      return undefined;
    const texts = classes.map(({ module, statement }) => module.textOf(statement));
    const isOwn = (before: string, after: string): boolean =>
      /\b(self|cls)\.$/.test(before) || isQuoted(before, after);
    if (texts.some((text) => hasWord(text, name, isOwn))) return undefined;

    const makers = this.makersOf(classes);
    const setsByName = texts.some((text) => SETS_BY_NAME.test(text));
    const isBuiltByName =
      this.isEquippedByHelper(classes, texts) ||
      classes.some(({ module, statement }) =>
        module
          .namesIn(statement)
          .get('__init__')
          ?.some((one) => SETS_BY_NAME.test(module.textOf(one.statement))),
      );
    // Frameworks hang data on the objects that they hand around, so there only a call says that a name is the class's own.
    if (!makers || isBuiltByName || (!isCalled && (setsByName || owner.mayBeSubclass))) return undefined;
    const isCompiled = classes.some(({ module }) => module.isStub);
    const tops = topsOf([...classes, ...makers]);
    const others = [...suppliers.pluginsOf(tops), ...imported.filter((top) => !tops.includes(top))];
    const mayBeSubclass = this.mayBeSubclass(owner, [...tops, ...others]);
    const isAsWritten =
      !mayBeSubclass && !setsByName && !isCompiled && makers.length === 0 && !known.includes('__new__');
    const test = isAsWritten ? isPatch : isAttribute;
    const assembly = assemblyOf(name);
    const titles = new RegExp(
      `setattr\\(\\s*(\\w+\\.)*(${classes.map(({ statement }) => titleOf(statement)).join('|')}),\\s*[^\\s"']`,
    );
    const isSupplied =
      suppliers.anyText(
        tops,
        (text) =>
          hasWord(text, name, test) ||
          titles.test(text) ||
          (!isAsWritten && text.includes('setattr(') && assembly?.test(text)),
      ) ||
      (isCompiled && suppliers.inExtensions(tops, name)) ||
      suppliers.inPackages(others, name, mayBeSubclass ? isAttribute : isPatch) ||
      suppliers.inProject(name, test);
    return isSupplied ? undefined : known;
  }

  keywordsWithout(callee: ObjectValue | FunctionValue, name: string): string[] | undefined {
    const written = callee.kind === 'function' ? callee.definitions : this.constructorsOf(callee);
    const definitions = written?.filter(
      ({ module, statement }) =>
        module.isStub || decoratorsOf(statement).every((one) => one.at(-1)?.text !== 'overload'),
    );
    if (!definitions?.length) return undefined;
    const parameters = definitions.flatMap(({ statement, module }) =>
      statement.keyword === 'def'
        ? headerParts(statement).map((part) => part.slice(0, 2).map(({ text }) => text))
        : [...module.namesIn(statement).keys()].map((field) => [field.replace(/^_/, '')]),
    );
    const known = parameters.map(([first = '']) => first).filter((one) => /^\w/.test(one) && one !== 'self');
    if (known.includes(name) || parameters.some(([a, b]) => a === '*' && b === '*')) return undefined;

    // A decorator may take keywords of its own, or rename old ones.
    const wrappers = this.makersOf(definitions);
    if (
      !wrappers ||
      wrappers.some(({ module }) => hasWord(module.text, name, (_, after) => /^["':=,)]/.test(after)))
    )
      return undefined;
    const isDecorated = ({ statement }: PythonDefinition): boolean => statement.previous?.keyword === '@';
    if (
      definitions.some(
        (one) =>
          isDecorated(one) &&
          (one.statement.keyword === 'class'
            ? hasWord(one.module.text, name, isAttribute)
            : wrappers.length > 0 && hasWord(one.module.text, name, isQuoted)),
      )
    )
      return undefined;
    const title = definitions[0] ? titleOf(definitions[0].statement) : '';
    const tops = topsOf(definitions);
    if (definitions.some(({ module }) => module.isStub) && this.suppliers.inExtensions(tops, name))
      return undefined;
    if (
      this.suppliers.inProject(title, isPatch) ||
      this.suppliers.inPackages(this.suppliers.pluginsOf(tops), title, isPatch)
    )
      return undefined;
    if (callee.kind !== 'function' || !callee.receiver?.mayBeSubclass) return known;
    const override = new RegExp(`def ${title}\\((?:(?!\\bdef |\\) *(?:->|:))[^])*?(\\*\\*|\\b${name}\\b)`);
    const isOverridden =
      this.suppliers.anyText([...tops, ...this.suppliers.pluginsOf(tops)], (text) => override.test(text)) ||
      this.suppliers.inProject(title, (before) => before.endsWith('def '));
    return isOverridden ? undefined : known;
  }

  /** Whether a factory, or a function that the class hands its instance to, sets attributes by computed names. */
  private isEquippedByHelper(classes: ObjectValue[], texts: string[]): boolean {
    const hasFactory = classes.some(({ module, statement }) =>
      new RegExp(`\\b(\\w+) = ${titleOf(statement)}\\([^]*setattr\\(\\1,`).test(module.text),
    );
    if (hasFactory) return true;
    const helpers = texts.flatMap((text) => text.match(HANDED_SELF) ?? []);
    const helper = new RegExp(`^def (${helpers.join('|')})\\([^]*?(?=^[\\w@]|$(?![^]))`, 'gm');
    return (
      helpers.length > 0 &&
      this.suppliers.anyText(topsOf(classes), (text) =>
        text
          .match(helper)
          ?.some((body) => /\bsetattr\(\s*\w+,\s*(?!["']\w+["'],)|__dict__(\.update|\[)/.test(body)),
      )
    );
  }

  private mayBeSubclass({ mayBeSubclass = false, statement }: ObjectValue, tops: string[]): boolean {
    const title = titleOf(statement);
    // Renamed in an import, or among the bases of a class statement or of `type(…)`.
    const base = new RegExp(
      `\\b(class \\w+(\\[.*\\])?|type)\\([^:]{0,400}\\b${title}\\b|\\b${title} as (?!${title}\\b)`,
    );
    const extendsIt = (text: string): boolean => text.includes(title) && base.test(text);
    const isAbstract = (): boolean =>
      headerParts(statement).some((part) => /^ABC/.test(part.at(-1)?.text ?? ''));
    return (
      mayBeSubclass &&
      (isAbstract() ||
        this.suppliers.anyText(tops, extendsIt) ||
        ownCodeMatches(this.suppliers.project, extendsIt))
    );
  }

  /** The `__init__` that a call runs, or the classes whose fields a decorator turns into one. */
  private constructorsOf(owner: ObjectValue): PythonDefinition[] | undefined {
    const lineage = this.follower.lineageOf(owner);
    const classes = lineage.filter((one) => typeof one !== 'string');
    if (
      owner.kind !== 'class' ||
      classes.some(
        ({ module, statement }) =>
          module.namesIn(statement).has('__new__') ||
          headerParts(statement).some(([first]) => first?.text === 'metaclass'),
      )
    )
      return undefined;
    const isRecord = ({ statement }: PythonDefinition): boolean =>
      decoratorsOf(statement).some((one) => RECORD_DECORATOR.test(one.at(-1)?.text ?? ''));
    const found = this.follower.memberOf(owner, '__init__');
    const written = found?.kind === 'function' ? found.definitions : [];
    if (classes.some(isRecord))
      return classes.length === lineage.length ? [...classes, ...written] : undefined;
    return classes.some((one) => this.makersOf([one])?.length !== 0) ? undefined : written;
  }

  /** The decorators and metaclasses that may alter these definitions; nothing if one can't be read. */
  private makersOf(definitions: PythonDefinition[]): PythonDefinition[] | undefined {
    const makers: PythonDefinition[] = [];
    for (const definition of definitions) {
      const { statement } = definition;
      const metaclasses =
        statement.keyword === 'class'
          ? headerParts(statement).filter(([first]) => first?.text === 'metaclass')
          : [];
      for (const tokens of [...decoratorsOf(statement), ...metaclasses.map((part) => part.slice(2))]) {
        const last = tokens.at(-1)?.text ?? '';
        if (PLAIN_DECORATOR.test(last) || RECORD_DECORATOR.test(last) || last === 'ABCMeta') continue;
        const maker = this.follower.valueOf(definition, tokens);
        if (maker?.kind === 'function') makers.push(...maker.definitions);
        else if (maker?.kind === 'class' && !/__getattr|__call__/.test(maker.module.textOf(maker.statement)))
          makers.push(maker);
        else return undefined;
      }
    }
    return makers;
  }
}
