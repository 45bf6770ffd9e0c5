import { beyondTable, doubted, type Named, type Problem } from '../../../../deps/reference';
import { remember } from '../../../../formats/maps';
import { attributeUses } from '../source/attributes';
import { guardOf, testsEnvironment, type Guard } from '../source/guards';
import { calledImportsOf, importsOf, type PythonImport } from '../source/imports';
import { ScopedModule } from '../source/scopes';
import type { PythonStatement } from '../../formats/statements';
import { importNames } from '../well-known';
import { checkDescent, isTestedFor, type Descent } from './members';
import { newerRelease, STANDARD_LIBRARY, standardTable } from './standard';
import { originOf, type Origin } from './top-level';
import type { PythonFileContext } from './declarations';

const JYTHON = /^\s*(from|import) (javax?|com\.sun)\b/m;
const GUARDED = 'The code around it may expect that.';

/** Checks the imports of one text, and the attributes of what they import. */
export class PythonCodeChecker {
  private readonly origins = new Map<string, Origin>();

  constructor(private readonly site: PythonFileContext) {}

  async check(): Promise<Named[]> {
    const scoped = new ScopedModule(this.site.code);
    const { statements } = scoped;
    const imports = statements.flatMap(importsOf);
    const absolute = imports.filter(({ level }) => level === 0);
    const called = /import_module|__import__/.test(this.site.code) ? statements.flatMap(calledImportsOf) : [];
    const tops = new Map([...absolute, ...called].map((one) => [one.module[0], one]));
    const descents = absolute.map(({ statement, module: [top, ...path], member }) => {
      const names = member && member.text !== '*' ? [...path, member] : path;
      return { statement, owner: [top?.text ?? ''], names, imported: path.length };
    });
    const below = [...descents, ...attributeUses(scoped, imports)].map((one) =>
      this.checkBelow(one.statement, one),
    );
    const above = await Promise.all([...tops.values()].map((one) => this.checkTop(one)));
    return [...above, ...below].filter((reference) => reference !== undefined);
  }

  private originOf(module: string): Origin {
    return remember(this.origins, module, () => originOf(this.site, module));
  }

  private async checkTop({ statement, module: [top] }: PythonImport): Promise<Named | undefined> {
    const guard = guardOf(statement);
    if (!top || guard === 'optional') return undefined;
    const named = await this.originOf(top.text).at(top);
    const found = named.type === 'package' ? { ...named, importNames } : named;
    if (found.type === 'resolved' || (found.type === 'package' && found.role === 'declared-import'))
      return found;
    if (found.type === 'package' && found.present) return guard ? { ...found, manifest: undefined } : found;
    if (isTestedFor(this.site, top.text)) return undefined;
    return guard && found.type === 'package' ? { ...found, doubt: found.doubt ?? GUARDED } : found;
  }

  private checkBelow(statement: PythonStatement, descent: Descent): Problem | undefined {
    const origin = this.originOf(descent.owner[0] ?? '');
    const found = origin.library && checkDescent(this.site, origin.library, descent);
    // Jython has a standard library of its own.
    if (!found || (origin.library === STANDARD_LIBRARY && JYTHON.test(this.site.code))) return undefined;
    const guard = testsEnvironment(statement) ? 'optional' : guardOf(statement);
    return guard === 'optional' ? undefined : this.softened(found, origin, guard);
  }

  private softened(found: Problem, { library, doubt }: Origin, guard?: Guard): Problem {
    if (found.kind === 'removed') return found;
    const release = library === STANDARD_LIBRARY && newerRelease(this.site.project, this.site.folder);
    if (release) return beyondTable(found, `Python ${standardTable().newest}`, `Python ${release}`);
    const reason = doubt ?? (guard && GUARDED);
    return reason ? doubted(found, reason) : found;
  }
}
