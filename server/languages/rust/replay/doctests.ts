import type { RustSource } from './items';

interface Doctest {
  line: number;
  endLine: number;
  code: string;
}

/** The fenced and indented blocks of some documentation that rustdoc runs. */
export function doctestsIn(docs: RustSource[]): Doctest[] {
  const lines = docs.flatMap(({ text, line }) =>
    text
      .trimEnd()
      .split('\n')
      .map((each, at) => ({
        text: each.replace(/^\s*(\/[/*][/*!]|\*(?!\/)) ?/, '').trimEnd(),
        line: line + at,
      })),
  );
  const blocks: (Doctest & { fence?: string })[] = [];
  let open: (typeof blocks)[number] | undefined;
  lines.forEach(({ text, line }, at) => {
    const fence = /^\s*(`{3,}|~{3,})/.exec(text)?.[1];
    if (open && !open.fence && /^ {0,3}\S/.test(text)) open = undefined;
    if (open) {
      Object.assign(open, { endLine: line, code: `${open.code}\n${text}` });
      if (open.fence && text.trim().startsWith(open.fence)) open = undefined;
    } else if (fence || (/^ {4}/.test(text) && !lines[at - 1]?.text)) {
      blocks.push((open = { line, endLine: line, code: text, fence }));
    }
  });
  const isRust = /^\s*([`~]+\s*($|rust|should_panic|no_run|compile_fail|ignore|edition)|[^`~\s])/m;
  return blocks.filter(({ code }) => isRust.test(code.split('\n')[0] ?? ''));
}
