import type * as TS from 'typescript';

const isInstalled = ({ fileName, isDeclarationFile }: TS.SourceFile): boolean =>
  isDeclarationFile && fileName.includes('/node_modules/');

/** Tells whether a type's members are all listed by installed packages, so that a name's absence means something. */
export class ClosedTypes {
  private readonly checker: TS.TypeChecker;

  constructor(
    private readonly ts: typeof TS,
    private readonly program: TS.Program,
  ) {
    this.checker = program.getTypeChecker();
  }

  /** The types that a value may have or combines, without `null` and `undefined`. */
  partsOf(type: TS.Type): TS.Type[] {
    if (type.isUnionOrIntersection()) return type.types.flatMap((part) => this.partsOf(part));
    return type.flags & this.ts.TypeFlags.VoidLike || type.flags & this.ts.TypeFlags.Null ? [] : [type];
  }

  isFromPackage(node: TS.Node): boolean {
    const file = node.getSourceFile();
    return isInstalled(file) && !this.program.isSourceFileDefaultLibrary(file);
  }

  /** The files that declare these types and their bases; nothing if any of them is open. */
  declarationsOf(types: TS.Type[]): string[] | undefined {
    const files = new Set<string>();
    const isClosed = types.length > 0 && types.every((type) => this.addType(type, files));
    return isClosed && files.size > 0 ? [...files] : undefined;
  }

  declarationsOfModule(module: TS.Symbol): string[] | undefined {
    const assigned = module.exports?.get(this.ts.InternalSymbolName.ExportEquals);
    if (assigned) return this.declarationsOf(this.partsOf(this.checker.getTypeOfSymbol(assigned)));
    const files = new Set<string>();
    const isInstalledModule = module.declarations?.some((node) => this.isFromPackage(node));
    return isInstalledModule && this.addSymbol(module, files, new Set()) ? [...files] : undefined;
  }

  private addType(type: TS.Type, files: Set<string>): boolean {
    const { ts, checker } = this;
    if (!(type.flags & ts.TypeFlags.Object)) return false;
    if (checker.getIndexInfosOfType(type).some(({ keyType }) => !(keyType.flags & ts.TypeFlags.Number)))
      return false;
    const members = checker.getPropertiesOfType(type);
    if (members.length + type.getCallSignatures().length === 0) return false;
    if ((type as TS.ObjectType).objectFlags & ts.ObjectFlags.Mapped) {
      // `Omit<Options, 'a'>` is as closed as `Options`. Keys that are computed from the user's own types are not.
      const owners = new Set(members.map(({ declarations }) => declarations?.[0]?.parent));
      return [...owners].every(
        (owner) => owner && this.isFromPackage(owner) && files.add(owner.getSourceFile().fileName),
      );
    }
    const symbol = type.getSymbol();
    // A value that can also be awaited or disposed of has just those few members more.
    if (/^(PromiseLike|Promise|(Async)?Disposable)$/.test(symbol?.name ?? '')) return true;
    return (
      symbol?.declarations?.some((node) => this.isFromPackage(node)) === true &&
      this.addSymbol(symbol, files, new Set())
    );
  }

  /** False when a base type or a re-exported module is not found, since the compiler then passes over its members. */
  private addSymbol(symbol: TS.Symbol, files: Set<string>, seen: Set<TS.Symbol>): boolean {
    const { ts, checker } = this;
    if (seen.has(symbol)) return true;
    seen.add(symbol);
    const declarations = symbol.declarations ?? [];
    // A global such as `HTMLElement` has more members in libraries that are not loaded.
    const isGlobal = ({ parent }: TS.Node): boolean =>
      parent && ts.isSourceFile(parent) && !ts.isExternalModule(parent);
    const own = declarations.filter((node) => this.isFromPackage(node));
    if (
      own.length === declarations.length &&
      own.some((node) => ts.isInterfaceDeclaration(node) && isGlobal(node))
    )
      return false;
    for (const node of own) files.add(node.getSourceFile().fileName);

    const stars = symbol.exports?.get(ts.InternalSymbolName.ExportStar)?.declarations ?? [];
    const modules = stars.map((node) => {
      const specifier = ts.isExportDeclaration(node) && node.moduleSpecifier;
      return specifier ? checker.getSymbolAtLocation(specifier) : undefined;
    });
    const bases = own
      .flatMap((node) =>
        ts.isClassLike(node) || ts.isInterfaceDeclaration(node) ? (node.heritageClauses ?? []) : [],
      )
      .flatMap(({ types }) => types.flatMap((node) => this.partsOf(checker.getTypeAtLocation(node))));
    return [...modules, ...bases.map((base) => base.getSymbol())].every(
      (other) => other !== undefined && this.addSymbol(other, files, seen),
    );
  }
}
