const IDLE_PROGRAMS = new Set(
  `awk basename cat cd chmod cp cut date df diff dirname du echo egrep false fd file find gh git grep head jq less ln ls
  mkdir mv nl printf ps pwd readlink realpath rg rm rmdir sed sleep sort stat tail tee touch tr tree true uname uniq wc
  which whoami`.split(/\s+/),
);
const HERE_DOCUMENT = /<<-?\s*(['"])(\w+)\1([^\n]*)\n[^]*?^\s*\2$/gm;
const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\`$]|\$(?!\())*"/gs;

const WRITES = />(?!\s*\/dev\/null)|\b(tee|cp|mv)\s|\bsed\s[^;|&]*?(?<=\s)-(\w*i|-in-place)|\bgit\s+apply\b/;

/** Without quoted text, here-documents and the joining of streams. */
function bareOf(line: string): string {
  return line
    .replace(HERE_DOCUMENT, '$3')
    .replace(QUOTED, '_')
    .replace(/\d?>&\d/g, ' ')
    .replaceAll('&>', '>');
}

/** The steps of a line, or undefined if it has syntax that may hide one. */
function plainSteps(line: string): string[] | undefined {
  const bare = bareOf(line);
  return /[`'"#]|\$\(|\s-(exec|ok)/.test(bare)
    ? undefined
    : bare.split(/[;|&\n()]/).map((step) => step.trim());
}

const XARGS = /^xargs( +-[0r]+)* +/;

const isIdleStep = (step: string): boolean =>
  !step || IDLE_PROGRAMS.has(step.replace(XARGS, '').split(/\s/, 1).join());

/**
 * Whether a line plainly holds neither a check nor an install. Most of an agent's lines are such, and this tells so
 * without loading the shell parser. In any doubt it says no.
 */
export const isIdleLine = (line: string): boolean => plainSteps(line)?.every(isIdleStep) ?? false;

/** A script that installs nothing that we could see, and is no test run that a replay must wait for. */
const SCRIPT = /^(python[\d.]*|node) +(test_\w+\.py|(?!\S*(test|setup))[\w./-]+\.(py|[cm]?js)|-[cep] _|-)?$/;

/** Whether there is nothing to check or to note before the line starts. A script's folder or text may have to be noted. */
export function needsNoPreparation(line: string): boolean {
  const isPlain = (step: string): boolean =>
    SCRIPT.test(step) || (isIdleStep(step) && !/^(cd|rm)\b/.test(step));
  return isIdleLine(line) || (plainSteps(line)?.every(isPlain) === true && !/probative/i.test(line));
}

export function mayWriteFiles(line: string): boolean {
  return WRITES.test(bareOf(line)) || !isIdleLine(line);
}
