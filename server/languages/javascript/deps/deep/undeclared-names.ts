import type * as TS from 'typescript';
import type { Range } from '../../../../formats/positions';
import { isInstalled, isTypeScript, type UndeclaredName } from './question';

type NameInFile = Omit<UndeclaredName, 'source'>;

/** The codes of TypeScript's errors about a missing export, a missing property and an unknown key. */
const MISSING_NAME = new Set([2305, 2459, 2460, 2614, 2694, 2724, 2339, 2551, 2576, 2353, 2559, 2561]);

/** What a name was looked up in: a module or a namespace, or else the type of a value. */
interface Lookup extends Pick<NameInFile, 'role' | 'owner' | 'wouldThrow'> {
  module?: TS.Symbol;
  type?: TS.Type;
}

function codesOf({ code, next = [] }: TS.DiagnosticMessageChain): number[] {
  return [code, ...next.flatMap(codesOf)];
}

/** Turns the checker's errors about missing names in one file into facts: which name, in what, declared where. */
export class UndeclaredNames {
  private readonly checker: TS.TypeChecker;

  constructor(
    private readonly ts: typeof TS,
    private readonly program: TS.Program,
    private readonly file: TS.SourceFile,
  ) {
    this.checker = program.getTypeChecker();
  }

  on(lines: Range[]): NameInFile[] {
    if (!isTypeScript(this.file.fileName) && !this.isCheckableScript()) return [];
    return this.program.getSemanticDiagnostics(this.file).flatMap(({ code, messageText, start = -1 }) => {
      const codes = [code, ...(typeof messageText === 'string' ? [] : codesOf(messageText))];
      const isWanted = lines.some((line) => line.start <= start && start < line.end);
      const node = isWanted && codes.some((one) => MISSING_NAME.has(one)) && this.nodeAt(this.file, start);
      return (node && this.ts.isIdentifier(node) && this.describe(node)) || [];
    });
  }

  /** JavaScript is held against packages only. What TypeScript can't parse is another dialect, such as Flow. */
  private isCheckableScript(): boolean {
    const { program, file } = this;
    const usesPackage = program
      .getSourceFiles()
      .some((one) => isInstalled(one.fileName) && !program.isSourceFileDefaultLibrary(one));
    return usesPackage && program.getSyntacticDiagnostics(file).length === 0;
  }

  private nodeAt(node: TS.Node, offset: number): TS.Node {
    const inner = node.forEachChild((child) =>
      child.pos <= offset && offset < child.end ? child : undefined,
    );
    return inner ? this.nodeAt(inner, offset) : node;
  }

  private describe(name: TS.Identifier): NameInFile | undefined {
    const { ts, checker } = this;
    const lookup = this.lookupOf(name);
    if (!lookup) return undefined;
    const { module, type, ...facts } = lookup;
    const parts = type ? this.partsOf(type).filter(({ flags }) => flags & ts.TypeFlags.Object) : [];
    const members = [
      ...(module ? checker.getExportsOfModule(module) : []),
      ...parts.flatMap((part) => checker.getPropertiesOfType(part)),
    ];
    const known = members.map((one) => one.name);
    // A name that one side of a union has is real, and only needs narrowing.
    if (known.includes(name.text)) return undefined;
    const symbols = module ? [module] : parts.flatMap((part) => this.symbolsOf(part));
    const declarations = symbols.flatMap((symbol) => symbol.declarations ?? []);
    const declaration = declarations.find((node) => !this.isBuiltIn(node));
    if (!declaration || symbols.some((symbol) => this.isIncomplete(symbol, new Set()))) return undefined;
    const { fileName } = declaration.getSourceFile();
    // What the checker infers for plain JavaScript, or for the project's option objects, proves nothing.
    const isDeclared = isTypeScript(fileName) && isTypeScript(this.file.fileName) && facts.role !== 'option';
    if (!isInstalled(fileName) && !isDeclared) return undefined;
    const range = { start: name.getStart(), end: name.end };
    const isOfModule = symbols.some(({ flags }) => flags & ts.SymbolFlags.Module);
    return { ...facts, ...range, name: name.text, known, isOfModule, declaration: fileName };
  }

  private lookupOf(name: TS.Identifier): Lookup | undefined {
    const { ts, checker } = this;
    const { parent } = name;
    if (ts.isImportSpecifier(parent) || ts.isExportSpecifier(parent) || ts.isQualifiedName(parent)) {
      const from = ts.isQualifiedName(parent)
        ? parent.left
        : (ts.findAncestor(parent, ts.isImportDeclaration) ?? ts.findAncestor(parent, ts.isExportDeclaration))
            ?.moduleSpecifier;
      const symbol = from && checker.getSymbolAtLocation(from);
      if (!symbol) return undefined;
      const module = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      return { role: 'export', owner: from.getText().replace(/['"]/g, ''), module, wouldThrow: true };
    }
    if (ts.isPropertyAccessExpression(parent) && parent.name === name)
      return this.memberOf(parent.expression, checker.getTypeAtLocation(parent.expression), parent);
    if (ts.isBindingElement(parent) && !parent.initializer) {
      const { initializer } = parent.parent.parent;
      return initializer && this.memberOf(initializer, checker.getTypeAtLocation(parent.parent), name);
    }
    const holder = parent.parent;
    if (!ts.isObjectLiteralExpression(holder) && !ts.isJsxAttributes(holder)) return undefined;
    const user = ts.findAncestor(holder, ts.isCallLikeExpression);
    const owner = /^(?:new |<)?(?:[\w$]+\.)*([\w$]+)[^.]*$/.exec(
      this.file.text.slice(user?.getStart(), holder.pos),
    );
    const type = checker.getContextualType(holder);
    return {
      role: 'option',
      owner: (user && owner?.[1]) ?? this.titleOf(type) ?? 'This object',
      type,
      wouldThrow: false,
    };
  }

  private memberOf(value: TS.Node, type: TS.Type, use: TS.Node): Lookup | undefined {
    const { ts } = this;
    // A test's spy may have replaced a method, and has members of its own.
    if ((type.getSymbol()?.flags ?? 0) & ts.SymbolFlags.Method) return undefined;
    const { parent } = use;
    const goesOn =
      ts.isCallExpression(parent) || ts.isNewExpression(parent) || ts.isPropertyAccessExpression(parent);
    const wouldThrow = goesOn && parent.expression === use && !ts.isOptionalChain(parent);
    const owner = this.titleOf(type) ?? value.getText().replace(/\s+/g, '').slice(-40);
    return { role: 'member', owner, type, wouldThrow };
  }

  private titleOf(type: TS.Type | undefined): string | undefined {
    const present = type?.getNonNullableType();
    return /^[A-Z][\w$]*$/.exec((present?.aliasSymbol ?? present?.getSymbol())?.name ?? '')?.[0];
  }

  private partsOf(type: TS.Type): TS.Type[] {
    return type.isUnionOrIntersection() ? type.types.flatMap((part) => this.partsOf(part)) : [type];
  }

  /** A mapped type such as `Partial<Options>` is declared where its members are. */
  private symbolsOf(type: TS.Type): TS.Symbol[] {
    const isMapped = (type as TS.ObjectType).objectFlags & this.ts.ObjectFlags.Mapped;
    return isMapped ? this.checker.getPropertiesOfType(type) : [type.getSymbol() ?? []].flat();
  }

  /** Which members the language's and the browser's own types have depends on the runtime, not on a package. */
  private isBuiltIn(node: TS.Node): boolean {
    const file = node.getSourceFile();
    const isGlobal = node.parent === file && !this.ts.isExternalModule(file);
    const isInGlobalBlock = (node.parent?.parent?.flags ?? 0) & this.ts.NodeFlags.GlobalAugmentation;
    const isWildcard = this.ts.isModuleDeclaration(node) && node.name.text.includes('*');
    const isGlobalInterface = this.ts.isInterfaceDeclaration(node) && (isGlobal || isInGlobalBlock !== 0);
    return this.program.isSourceFileDefaultLibrary(file) || isGlobalInterface || isWildcard;
  }

  /** Whether a base type or a re-exported module is not installed or not generated yet, so that names are hidden. */
  private isIncomplete(symbol: TS.Symbol | undefined, seen: Set<TS.Symbol>): boolean {
    const { ts, checker } = this;
    if (!symbol || seen.has(symbol)) return !symbol;
    seen.add(symbol);
    const modules = (symbol.exports?.get(ts.InternalSymbolName.ExportStar)?.declarations ?? [])
      .filter(ts.isExportDeclaration)
      .map(({ moduleSpecifier }) => moduleSpecifier && checker.getSymbolAtLocation(moduleSpecifier));
    const bases = (symbol.declarations ?? [])
      .flatMap((node) =>
        ts.isInterfaceDeclaration(node) || ts.isClassLike(node) ? (node.heritageClauses ?? []) : [],
      )
      .flatMap(({ types }) => types.flatMap((node) => this.partsOf(checker.getTypeAtLocation(node))));
    return [...modules, ...bases.map((base) => base.getSymbol())].some((one) => this.isIncomplete(one, seen));
  }
}
