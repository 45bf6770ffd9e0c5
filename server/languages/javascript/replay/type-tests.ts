import type { Change } from '../../../change/tree';
import type { Failure } from '../../../lab/language';
import { fileNamed } from '../../../platform/paths';

export const TYPE_ERRORS = /^\s*(\S+?)[(:](\d+)[,:](\d+)\)?:? (?:- )?(error TS\d+: .*)/gm;
const UNUSED_EXPECT_ERROR = 'error TS2578';
const ASSERTS_TYPE =
  /\b(expectTypeOf|expect(Not)?(Type|Assignable)|assertType|satisfies)\b|\b(Expect|Assert)\w*</;
/** A name that is not there, whatever is asserted of it. */
const MISSING_NAME = /^error TS(230[457]|2339|255[12]|2614|2724)/;

/** Whether the compiler's errors in this test are all assertions about types that the base does not meet. */
export async function failsTypeAssertion(
  { message, file, source }: Failure,
  { base }: Change,
): Promise<boolean> {
  let isAsserted = false;
  for (const [, named = '', line, , text = ''] of message.matchAll(TYPE_ERRORS)) {
    const errorFile = fileNamed(named, base.files.keys()) ?? '';
    const lines = (await base.read(errorFile))?.split(/\r?\n/) ?? [];
    const at = Number(line) - 1;
    const lineText = lines[at] ?? '';
    const sourceLines = source?.split('\n') ?? [];
    // A command such as `tsc` is one test, which holds every error.
    const isInTest =
      file === '' ||
      (errorFile === file &&
        sourceLines.some(
          (_each, back) => lines.slice(at - back, at - back + sourceLines.length).join('\n') === source,
        ));
    const missing = MISSING_NAME.test(text)
      ? /'([\w$]+)'\.?(?: Did|$)|Property '([\w$]+)'/.exec(text)?.slice(1).find(Boolean)
      : undefined;
    if (!isInTest && missing !== undefined && source?.includes(missing)) return false;
    if (!isInTest) continue;
    if (MISSING_NAME.test(text) || !(text.startsWith(UNUSED_EXPECT_ERROR) || ASSERTS_TYPE.test(lineText)))
      return false;
    isAsserted = true;
  }
  return isAsserted;
}
