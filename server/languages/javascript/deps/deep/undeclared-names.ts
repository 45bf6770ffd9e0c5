import type * as TS from 'typescript';
import type { Range } from '../../../../formats/positions';
import { escapeRegExp } from '../../../../platform/text';
import { ClosedTypes } from './closed-types';
import type { UndeclaredName } from './question';

type NameInFile = Omit<UndeclaredName, 'source'>;
type NameOwner = Omit<NameInFile, 'start' | 'end' | 'name'>;

/** Asks the compiler about each import, member and option on the wanted lines of one file. */
export class UndeclaredNames {
  private readonly found: NameInFile[] = [];
  private readonly checker: TS.TypeChecker;
  private readonly closed: ClosedTypes;
  private readonly isTyped: boolean;

  constructor(
    private readonly ts: typeof TS,
    program: TS.Program,
    private readonly file: TS.SourceFile,
    private readonly lines: Range[],
  ) {
    this.checker = program.getTypeChecker();
    this.closed = new ClosedTypes(ts, program);
    this.isTyped = /\.[cm]?tsx?$/.test(file.fileName);
  }

  find(): NameInFile[] {
    this.visit(this.file);
    return this.found;
  }

  private isWanted({ pos, end }: TS.Node): boolean {
    return this.lines.some((line) => line.start < end && pos < line.end);
  }

  private visit(node: TS.Node): void {
    const { ts } = this;
    if (!this.isWanted(node)) return;
    if (ts.isPropertyAccessExpression(node)) this.checkMember(node);
    else if (ts.isCallExpression(node) || ts.isNewExpression(node)) this.checkOptions(node);
    else if (ts.isImportSpecifier(node))
      this.checkExport(node.propertyName ?? node.name, node.parent.parent.parent.moduleSpecifier);
    else if (ts.isExportSpecifier(node))
      this.checkExport(node.propertyName ?? node.name, node.parent.parent.moduleSpecifier);
    else if (ts.isBindingElement(node) && !node.initializer && !node.dotDotDotToken) {
      const value = ts.isObjectBindingPattern(node.parent) ? node.parent.parent.initializer : undefined;
      const isRequired = value && ts.isCallExpression(value) && value.expression.getText() === 'require';
      if (isRequired && !this.isTested(node.name.getText(), ''))
        this.checkExport(node.propertyName ?? node.name, value.arguments[0]);
    }
    ts.forEachChild(node, (child) => this.visit(child));
  }

  private checkExport(name: TS.Node, specifier: TS.Expression | undefined): void {
    const { ts, checker } = this;
    if (!ts.isIdentifier(name) || name.text === 'default' || !specifier || !ts.isStringLiteral(specifier))
      return;
    const module = checker.getSymbolAtLocation(specifier);
    if (!module || checker.tryGetMemberInModuleExports(name.text, module)) return;
    const declarations = this.closed.declarationsOfModule(module);
    if (!declarations) return;
    const assigned = module.exports?.get(ts.InternalSymbolName.ExportEquals);
    const members = checker.getPropertiesOfType(checker.getTypeOfSymbol(assigned ?? module));
    const values = members.map((one) => one.name);
    const known = [...values, ...checker.getExportsOfModule(module).map((one) => one.name)];
    this.add(name, { role: 'export', owner: specifier.text, isModule: true, declarations, known, values });
  }

  private checkMember(node: TS.PropertyAccessExpression): void {
    const { ts, checker } = this;
    const { name, expression } = node;
    if (!this.isWanted(name) || !ts.isIdentifier(name) || !this.isReliedOn(node)) return;
    const parts = this.closed.partsOf(checker.getTypeAtLocation(expression));
    if (parts.some((part) => checker.getPropertyOfType(part, name.text))) return;
    const declarations = this.closed.declarationsOf(parts);
    if (!declarations || this.isTested(name.text, '[\\w$.?]*\\.') || this.isRebound(expression)) return;
    const symbol = parts[0]?.getSymbol();
    // A method may have been replaced by a test's spy, with members of its own.
    if ((symbol?.flags ?? 0) & ts.SymbolFlags.Method) return;
    const isModule =
      ((symbol?.flags ?? 0) & ts.SymbolFlags.ValueModule) !== 0 && !parts[0]?.isClassOrInterface();
    const typeName = /^[A-Z][\w$]*$/.test(symbol?.name ?? '') ? symbol?.name : undefined;
    this.add(name, {
      role: 'member',
      owner: typeName ?? expression.getText().replace(/\s+/g, '').slice(-40),
      isModule,
      declarations,
      known: parts.flatMap((part) => checker.getPropertiesOfType(part).map((one) => one.name)),
    });
  }

  private checkOptions(call: TS.CallExpression | TS.NewExpression): void {
    const { ts, checker } = this;
    call.arguments?.forEach((argument, at) => {
      if (!ts.isObjectLiteralExpression(argument) || !this.isWanted(argument)) return;
      const callee = checker.getNonNullableType(checker.getTypeAtLocation(call.expression));
      const overloads = ts.isNewExpression(call)
        ? callee.getConstructSignatures()
        : callee.getCallSignatures();
      if (!overloads.every(({ declaration }) => declaration && this.closed.isFromPackage(declaration)))
        return;
      const parts = overloads
        .flatMap(({ parameters }) => parameters[at] ?? parameters.filter((one) => this.isRest(one)))
        .flatMap((parameter) => this.closed.partsOf(checker.getTypeOfSymbol(parameter)))
        .filter((part) => !this.isNeverLiteral(part));
      const known = parts.flatMap((part) => checker.getPropertiesOfType(part).map((one) => one.name));
      const unknown = argument.properties.flatMap(({ name }) =>
        name && ts.isIdentifier(name) && !known.includes(name.text) ? [name] : [],
      );
      const declarations = unknown.length > 0 && this.closed.declarationsOf(parts);
      const owner = /[\w$]+$/.exec(call.expression.getText())?.[0] ?? 'this call';
      if (declarations)
        for (const name of unknown)
          this.add(name, { role: 'option', owner, isModule: false, declarations, known });
    });
  }

  private isRest({ valueDeclaration: node }: TS.Symbol): boolean {
    return node !== undefined && this.ts.isParameter(node) && node.dotDotDotToken !== undefined;
  }

  /** An overload or a union may also take text, a number or a callback in the options' place. */
  private isNeverLiteral(type: TS.Type): boolean {
    const { StringLike, NumberLike, BooleanLike } = this.ts.TypeFlags;
    return (
      (type.flags & (StringLike | NumberLike | BooleanLike)) !== 0 || type.getCallSignatures().length > 0
    );
  }

  /** Plain JavaScript may read an absent member and get `undefined`. Calling it, or going on through it, throws. */
  private isReliedOn(node: TS.Expression): boolean {
    const { ts } = this;
    const { parent } = node;
    if (ts.isCallExpression(parent) || ts.isNewExpression(parent) || ts.isPropertyAccessExpression(parent))
      if (parent.expression === node) return !('questionDotToken' in parent && parent.questionDotToken);
    if (ts.isJsxOpeningLikeElement(parent) || ts.isTaggedTemplateExpression(parent)) return true;
    return this.isTyped && !ts.isJsxClosingElement(parent);
  }

  /** Whether the file asks if the name is there. `owner` is a pattern for what stands before it. */
  private isTested(name: string, owner: string): boolean {
    const use = `(?<![\\w$])${owner}${escapeRegExp(name)}(?![\\w$.(])`;
    return new RegExp(`(typeof |!|if ?\\()${use}|${use}\\s*(\\?|&&|\\|\\||[!=]==?)`).test(this.file.text);
  }

  /** In JavaScript a variable has the type of its first value, and a parameter that of its default. */
  private isRebound(expression: TS.Expression): boolean {
    const { ts } = this;
    if (this.isTyped || !ts.isIdentifier(expression)) return false;
    const node = this.checker.getSymbolAtLocation(expression)?.valueDeclaration;
    if (node && (ts.isParameter(node) || ts.isBindingElement(node)) && node.initializer) return true;
    const assignment = `(?<![\\w$.]|(?:const|let|var) )${escapeRegExp(expression.text)} ?=[^=>]`;
    return new RegExp(assignment).test(this.file.text);
  }

  private add(name: TS.Identifier, owner: NameOwner): void {
    const { ts, file } = this;
    const start = name.getStart();
    const { line } = file.getLineAndCharacterOfPosition(start);
    const above = file.text.slice(file.getPositionOfLineAndCharacter(Math.max(0, line - 1), 0), start);
    const expectsFailure = (node: TS.Node): boolean =>
      ts.isFunctionLike(node) &&
      ts.isCallExpression(node.parent) &&
      /throws?\b|rejects\b|toThrow/.test(
        node.parent.expression.getText() + file.text.slice(node.parent.end, node.parent.end + 20),
      );
    if (/@ts-(ignore|expect-error)/.test(above) || ts.findAncestor(name, expectsFailure)) return;
    if (!owner.known.includes(name.text))
      this.found.push({ ...owner, name: name.text, start, end: name.end });
  }
}
