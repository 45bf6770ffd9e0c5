import { lacking, type Problem } from '../../../../deps/reference';
import type { PathUse } from '../source/outline';
import type { RustToken } from '../source/tokens';
import { toolchainTable } from '../toolchain';

/** Primitive types, whose functions follow the name of the module of the same name: `core::str::len`. */
const PRIMITIVE = /::([iuf](\d+|size)|str|char|primitive)$/;

function missingSegment({ segments, isGlob }: PathUse, segment: RustToken, known: string[]): Problem {
  const whole = segments
    .slice(0, segments.indexOf(segment) + 1)
    .map(({ text }) => text)
    .join('::');
  const isModule = /^[a-z]/.test(segment.text) && (isGlob || segment !== segments.at(-1));
  const message = `The standard library has no ${isModule ? 'module' : 'item'} "${whole}".`;
  return lacking(isModule ? 'missing-module' : 'missing-symbol', segment, message, known, { name: whole });
}

/** The first segment of a `std`, `core` or `alloc` path that no toolchain has. */
export function checkStandardPath(use: PathUse): Problem | undefined {
  const [first, ...rest] = use.segments;
  let owner = first?.text ?? '';
  for (const segment of rest) {
    const members = toolchainTable().modules[owner]?.split(' ');
    // Outside `use`, a trait may give an enum any function or constant.
    const isEnum = /::[A-Z]\w*$/.test(owner);
    const isAssociated = use.kind === 'mention' && isEnum && !/^[A-Z][a-z]/.test(segment.text);
    if (
      !members ||
      isAssociated ||
      segment.text.startsWith('_') ||
      (use.kind === 'mention' && PRIMITIVE.test(owner))
    )
      return undefined;
    if (!members.includes(segment.text)) return missingSegment(use, segment, members);
    owner += `::${segment.text}`;
  }
  return undefined;
}
