import type { PythonStatement } from '../../formats/statements';
import type { ScopedModule } from '../source/scopes';

/** A `def` or a `class` of an installed package. */
export interface PythonDefinition {
  module: ScopedModule;
  statement: PythonStatement;
}

export interface ModuleValue {
  kind: 'module';
  dotted: string[];
}

export interface ObjectValue extends PythonDefinition {
  kind: 'class' | 'instance';
  /** Known only from an annotation, which a subclass would meet too. */
  mayBeSubclass?: boolean;
}

export interface FunctionValue {
  kind: 'function';
  /** Its overloads, or its versions in several base classes. */
  definitions: PythonDefinition[];
  receiver?: ObjectValue;
}

/** What an expression is known to be. Nothing is known of most. */
export type PythonValue = ModuleValue | ObjectValue | FunctionValue;

/** Decorators that leave a definition's members, parameters and result as they are written. */
export const PLAIN_DECORATOR =
  /^(overload|final|override|staticmethod|classmethod|abstractmethod|cache|lru_cache|deprecated|total_ordering)$/;

export function isSameValue(a: PythonValue | undefined, b: PythonValue | undefined): boolean {
  const identity = (value: PythonValue): unknown =>
    value.kind === 'module'
      ? value.dotted.join()
      : value.kind === 'function'
        ? value.definitions[0]?.statement
        : value.statement;
  return a !== undefined && a.kind === b?.kind && identity(a) === identity(b);
}
