import { explain, gt, lt, satisfies, valid, validRange } from '@renovatebot/pep440';

const CLAUSE = /(===|[=!<>~]=|[<>^~=])?\s*(v?\d[\w.!+*-]*|\*)/g;

/** Poetry's `^1.2` and `~1.2`, as the prefix that a release must have. */
function prefixOf(operator: string, version: string): string {
  const release = explain(version)?.release ?? [];
  const kept = operator === '~' ? 2 : release.findIndex((part) => part > 0) + 1 || release.length;
  return `${release.slice(0, kept).join('.')}.*`;
}

function meetsClause(version: string, operator: string, bound: string): boolean {
  if (operator === '===') return version.toLowerCase() === bound.toLowerCase();
  if (operator === '^' || operator === '~')
    return meetsClause(version, '>=', bound) && meetsClause(version, '==', prefixOf(operator, bound));
  const clause = `${operator === '=' ? '==' : operator}${bound}`;
  if (!validRange(clause)) return true;
  // The library mishandles a strict bound that is a pre-release, and does not pad `1` to match `1.0.*`.
  if (operator === '<' || operator === '>') return (operator === '<' ? lt : gt)(version, bound);
  return satisfies(version.replace(/^(\d+!)?\d+(\.\d+)*/, '$&.0.0.0'), clause, { prereleases: true });
}

/** Whether a release meets a PEP 440 specifier or a Poetry constraint. What can't be read counts as met. */
export function meets(version: string, wanted: string): boolean {
  if (!valid(version)) return wanted.includes(version);
  return wanted
    .split(/\|\|?/)
    .some((choice) =>
      [...choice.matchAll(CLAUSE)].every(([, operator = '==', bound = '']) =>
        meetsClause(version, operator, bound),
      ),
    );
}

/** Whether an index can be held to it. A local version such as `2.1+cpu` comes from its builder's own index. */
export function isCheckable(wanted: string): boolean {
  return (
    /\d/.test(wanted) && !/[+${%]/.test(wanted) && wanted.replace(CLAUSE, '').replace(/[\s,|]/g, '') === ''
  );
}

/** Whether a release is known not to be what a requirement asks for. */
export function isUnmet(version: string, wanted: { text: string } | undefined): boolean {
  return wanted !== undefined && isCheckable(wanted.text) && !meets(version, wanted.text);
}

/** Oldest first, after those that PEP 440 can't order. */
export function inReleaseOrder(versions: string[]): string[] {
  const key = (version: string): number[] => explain(version)?.release ?? [];
  const keyed = versions.map((version) => ({ version, release: key(version) }));
  const compare = (a: number[], b: number[]): number =>
    a.map((part, index) => part - (b[index] ?? 0)).find(Boolean) ?? a.length - b.length;
  return keyed.sort((a, b) => compare(a.release, b.release)).map(({ version }) => version);
}
