// Finds the type checks, linters and builds in a line. They are recorded, and never replayed.
import type { RecordedRun } from '../protocol/account';
import { classifyLine, type ClassifiedStep, type ClassifyContext } from './classify';
import { statusMeaning, type CheckPlan } from './plan';
import { entersAnotherMachine } from './remote';
import { arrangesFiles } from './roles';

const TYPE_CHECKER = /^((vue-)?tsc|mypy|pyright|flow|tsd|cargo check)( |$)/;
const TYPE_TARGET = /^(npm|pnpm|yarn|bun|g?make|just|task|turbo|nx) .*\b(types?|typecheck|tsc|tsd)\b/;
const ONLY_PREPARES = /\b(prettier|black|isort|gofmt|fmt|format|generate|codegen|protoc)\b/;
const COMPILES_FIRST = /\b(go|cargo|mvnw?|gradlew?|ctest|jest|dotnet|deno)\b/;

function purposeOf(step: ClassifiedStep): RecordedRun['kind'] | undefined {
  const { role, argv, hasOtherSteps, droppedInside, invocations } = step;
  const line = argv.join(' ');
  if (/^\S+ --(version|help)$/.test(line)) return undefined;
  if (role === 'lint' || role === 'build') {
    if (ONLY_PREPARES.test(line)) return 'indirect';
    return TYPE_CHECKER.test(line) || TYPE_TARGET.test(line) ? 'types' : role;
  }
  if (role === 'runner') {
    const compiles = [step, ...invocations].some((each) => COMPILES_FIRST.test(each.argv[0] ?? ''));
    return compiles || hasOtherSteps || droppedInside.length > 0 ? 'indirect' : undefined;
  }
  if (entersAnotherMachine(step) || /^(xargs|sudo|docker|podman) /.test(line)) return 'unknown';
  return ['suite', 'script', 'other'].includes(role) && !arrangesFiles(argv) ? 'unknown' : undefined;
}

/** The steps of a line that may check the code, each with what the line's exit status says of it. */
export async function purposesIn(
  line: string,
  context: ClassifyContext,
): Promise<{ kind: RecordedRun['kind']; step: ClassifiedStep; status: CheckPlan['status'] }[]> {
  const { steps } = await classifyLine(line, context);
  return steps.flatMap((step) => {
    const kind = purposeOf(step);
    if (!kind) return [];
    const found = { kind, step, status: statusMeaning(steps, [step]) };
    // A script or a recipe called "lint" often checks the types too.
    const hidesSteps = step.indirectCalls.length > 0 || (step.innerSteps?.length ?? 0) > 1;
    const isMixed = hidesSteps || step.innerSteps?.some((inner) => purposeOf(inner) !== kind);
    return isMixed && kind !== 'unknown' && kind !== 'indirect'
      ? [{ ...found, kind: 'indirect' as const }, found]
      : found;
  });
}
