import { doubted, lacking, type Problem } from '../../../../deps/reference';
import { lazyTable, wordSet } from '../../../../deps/table';
import type { TextRange } from '../../../../formats/positions';
import { nameOf } from './spelling';
import type { FlagList } from './words';

/** Clang's own sanitizers, which it can't be made to list. Model-written, not generated. */
const CLANG_SANITIZERS = `memory kernel-memory memtag memtag-heap memtag-globals fuzzer fuzzer-no-link type realtime numerical
  dataflow leak safe-stack scudo kcfi cfi function integer undefined-trap vptr array-bounds local-bounds objc-cast alloc-token
  unsigned-integer-overflow unsigned-shift-base nullability nullability-arg nullability-assign nullability-return`;

/** Flags that run on into a name or a number, and the options of MSVC, Apple's linker and Intel's compilers. */
const OPEN_ENDED = [
  /^-f(no-)?(builtin|fixed|call-(used|saved)|dump|plugin-arg|opt-info|(en|dis)able-(tree|rtl|ipa)|template-depth|inline-limit)-/,
  /^-W(no-)?(error=)?larger-than-|^-W[lap],|^-W(\d|X-?|L|v:.*)?$/,
  /^-O(\d*|fast|[sgzdx]|[bf]\d|[ity]-?|x[sp]|2[a-z\d-]{1,4}|space|time)$/,
  /^-g(\d|gdb\d|lldb\d|dwarf-?\d|stabs\+?\d?|[cb]tf\d|nat\w*|source-map.*|separate-dwarf.*|uard:.*|full|used)$/,
  /^-f(p:|avor:|sanitize-address-|p-(model|speculation|port|trap)|imf-|(tz|ma|ast|no-alias|no-fnalias|iopenmp)$)/,
  /^-f(ramework|ilelist|lat_namespace|orce_\w+|atal_warnings|ini|inal_output|ixup_chains|unctionpadmin.*)$/,
  /^-m(achine:.*|anifest.*|ap|ultiply_defined\w*|elf\w+|\w+-version-min=.*|ax-?\w*:.*|ark_\w+)$/,
];
/** These hand the next word to another program, or take it as a value. */
const TAKES_NEXT =
  /^-(X(linker|clang|assembler|preprocessor|analyzer|arch_\w+|cuda-\w+|ptxas|cudafe)|mllvm|o|-param)$/;
const JUDGED = /^-(-?std=|[fWmgO]|pedantic|-[a-z])[\w+=:.,/-]*$/;
const CROSS_COMPILER = /CROSS_COMPILE|-(elf|eabi\w*|none)-|CMAKE_SYSTEM_NAME\s+Generic/;

const table = lazyTable('c-flags.json', (stored: Record<'names' | 'standards' | 'sanitizers', string>) => ({
  names: wordSet(`${stored.names} -pedantic -pedantic-errors`),
  standards: wordSet(stored.standards),
  sanitizers: wordSet(`${stored.sanitizers} ${CLANG_SANITIZERS}`),
}));

function unknown(word: TextRange, known: Iterable<string>): Problem {
  return lacking('unknown-flag', word, `Neither GCC nor Clang has the flag "${word.text}".`, known);
}

function checkValue(word: TextRange, option: string, value: string): Problem | undefined {
  const { standards, sanitizers } = table();
  if (option.endsWith('std=')) return standards.has(value) ? undefined : unknown(word, []);
  const isReal = (one: string): boolean =>
    one === '' || sanitizers.has(one) || /^(cfi|implicit|efficiency)-/.test(one);
  const known = [...sanitizers].map((one) => option + one);
  return value.split(',').every(isReal) ? undefined : unknown(word, known);
}

function checkFlag(word: TextRange, context: string): Problem | undefined {
  const { text } = word;
  const [, option, value = ''] = /^(--?std=|-f(?:no-)?sanitize=)(.+)/.exec(text) ?? [];
  if (option) return checkValue(word, option, value);
  const { names } = table();
  const name = nameOf(text);
  const spellings = [
    name,
    name.replace(/^--(no-)?/, '-f'),
    name.replace(/^(-m.*?)\d+$/, '$1'),
    name.replace(/^--(?=pedantic)/, '-'),
  ];
  if (
    /[-=]$/.test(text) ||
    spellings.some((one) => names.has(one)) ||
    OPEN_ENDED.some((pattern) => pattern.test(text))
  )
    return undefined;

  // A suggestion replaces the whole word, so there is none where the name is only a part of it.
  const found = unknown(word, name === text ? names : []);
  if (text.startsWith('-Wno-') && !text.includes('error='))
    return doubted(found, 'GCC passes over an unknown -Wno- flag.');
  if (text.startsWith('--')) return doubted(found, 'It may be meant for a wrapper.');
  return text.startsWith('-m') && CROSS_COMPILER.test(context)
    ? doubted(found, "A vendor's toolchain may have it.")
    : found;
}

/** `context` is the text around the flags, which may show that they are for a cross compiler. */
export function checkFlags(lists: FlagList[], context: string): Problem[] {
  return lists.flatMap(({ words, isForLinker }) =>
    words.flatMap((word, at) => {
      if (!JUDGED.test(word.text) || TAKES_NEXT.test(words[at - 1]?.text ?? '')) return [];
      if (isForLinker && !/^-(f|W|std=)/.test(word.text)) return [];
      return checkFlag(word, context) ?? [];
    }),
  );
}
