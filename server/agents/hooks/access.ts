// Only the user may grant access, so an agent's command that would grant it is put to the user first.
import { accessQuestion } from '../feedback';
import type { Reply } from '../formats/format';

const OUR_PROGRAM = /(^|[/\\])probative(\.\w+|@\S+)?$/i;
const REDIRECT = /\d*[<>]+&?\s*[^\s;&|]+/g;

function grantsAccess(words: string[]): boolean {
  const [command, ...all] = words.filter((word) => word !== '--verbose');
  const flags = all.includes('--') ? all.slice(0, all.indexOf('--')) : all;
  if (flags.includes('--help') || flags.includes('-h')) return false;
  if (command === 'access') return !flags.includes('--remove') && all.some((word) => word !== '--json');
  return (command === 'replay' || command === 'check') && flags.some((word) => /^--access(=|$)/.test(word));
}

/**
 * The line is read as words with the quotes removed, and is not parsed. That also finds the command inside `sh -c` and
 * in any shell's syntax, and a needless question costs little.
 */
export function askBeforeGrant(line: string): Reply | undefined {
  const steps = line
    .replace(/[\\`]\r?\n/g, ' ')
    .replace(/['"]/g, '')
    .replace(REDIRECT, ' ')
    .split(/[;&|\n()`]/)
    .map((step) => step.trim().split(/\s+/));
  const isGrant = steps.some((words) =>
    words.some((word, at) => OUR_PROGRAM.test(word) && grantsAccess(words.slice(at + 1))),
  );
  return isGrant ? { kind: 'ask', text: accessQuestion() } : undefined;
}
