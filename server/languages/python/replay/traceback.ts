export interface Frame {
  file: string;
  line: number;
  /** The function's name, or `<module>`. */
  scope: string;
}

/** One exception of a failure, with its frames from the outermost in. */
export interface Raised {
  text: string;
  frames: Frame[];
}

const FRAME = /File "(?:\.\/)?([^"\n]+)", line (\d+), in (\S+)|^(?:\.\/)?(\S+\.py):(\d+): in (\S+)/gm;
const CHAIN =
  /^(?:Caused by: |During handling of the above exception.*|The above exception was the direct cause.*)/m;

function framesIn(text: string): Frame[] {
  return [...text.matchAll(FRAME)].map((match) => ({
    file: (match[1] ?? match[4] ?? '').replaceAll('\\', '/'),
    line: Number(match[2] ?? match[5]),
    scope: match[3] ?? match[6] ?? '',
  }));
}

/** The exceptions in a probe's message or in Python's own output, the one that ended the test first. */
export function exceptionsIn(message: string): Raised[] {
  const raised = message.split(CHAIN).map((text) => ({ text, frames: framesIn(text) }));
  return /^Caused by: /m.test(message) ? raised : raised.reverse();
}

export function missingImports(text: string): string[] {
  return [...text.matchAll(/cannot import name '(\w+)'(?! from partially initialized)/g)].map(
    (match) => match[1] ?? '',
  );
}
