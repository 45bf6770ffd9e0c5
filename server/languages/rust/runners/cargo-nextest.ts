import { failureText, type HarnessTest } from './cargo-output';
import type { CargoMessage } from './probes/shared/cargo-tool';

const RESULT = /^ +([A-Z][A-Z +-]*?) \[[ \d.s]*\] (?:\(.*?\) )?(\S+) (\S+)$/;

/** The name by which nextest knows a test executable. */
export function binaryId({ package_id = '', target }: CargoMessage): string {
  // `name 1.0.0 (source)` before Cargo 1.77, then `source#name@1.0.0`, or `source/name#1.0.0`.
  const name =
    /^(\S+) |#(.+)@|([^/]+)#/
      .exec(package_id.replace(/^[^ ]*(?=#.+@)/, ''))
      ?.slice(1)
      .find(Boolean) ?? '';
  const [kind = ''] = target?.kind ?? [];
  if (kind === 'test') return `${name}::${target?.name}`;
  return /^(bin|bench|example)$/.test(kind) ? `${name}::${kind}/${target?.name}` : name;
}

/** Each test that `cargo nextest run` reported, with what it printed if it failed. */
export function nextestResults(output: string): (HarnessTest & { binary: string })[] {
  const [listing = ''] = output.split(/^ +Summary \[/m);
  return listing.split(/^(?= +[A-Z][A-Z +-]* \[)/m).flatMap((section) => {
    const [first = '', ...printed] = section.split('\n');
    const [, status = '', binary = '', name] = RESULT.exec(first) ?? [];
    if (name === undefined || /^(SLOW|START|TERMINATING)/.test(status)) return [];
    if (/^(PASS|LEAK|SKIP)$/.test(status))
      return { binary, name, outcome: status === 'SKIP' ? 'skipped' : 'passed' };
    // The harness's own lines around the test's output say nothing.
    const message = printed
      .join('\n')
      .replace(/^[^]*stderr.*\n/, '')
      .replace(/^ {4}/gm, '')
      .trim();
    return { binary, name, outcome: 'failed', message: failureText(message) || status };
  });
}
