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

/**
 * Whether a line plainly holds neither a check nor an install. Most of an agent's lines are such, and this tells so
 * without loading the shell parser. In any doubt it says no.
 */
export function isIdleLine(line: string): boolean {
  const bare = bareOf(line);
  if (/[`'"#]|\$\(|\s-(exec|ok)/.test(bare)) return false;
  return bare.split(/[;|&\n()]/).every((step) => {
    const [program] = step.trim().split(/\s/);
    return !program || IDLE_PROGRAMS.has(program);
  });
}

/** One script and nothing else. It installs nothing that we could see, and is no test run that a replay must wait for. */
const LONE_SCRIPT = /^(python[\d.]*|node) +((?!\S*(test|setup))[\w./-]+\.(py|[cm]?js)|-[cep] _|-)?$/;

/** Whether there is nothing to check or to note before the line starts. */
export function needsNoPreparation(line: string): boolean {
  return isIdleLine(line) || (LONE_SCRIPT.test(bareOf(line).trim()) && !/probative/i.test(line));
}

export function mayWriteFiles(line: string): boolean {
  return WRITES.test(bareOf(line)) || !isIdleLine(line);
}
