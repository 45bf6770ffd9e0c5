import { grouped } from '../../../formats/maps';

/** Reads a go.sum and a vendor/modules.txt alike. */
export function recordedVersions(text: string): Map<string, string[]> {
  const lines = text.matchAll(/(?:^# |^|=> )([\w.~/-]+) (v[^\s/]+)/gm);
  return grouped(Array.from(lines, ([, module = '', version = '']) => [module, version]));
}

/** The entries of vendor/modules.txt, by module. */
export function vendoredModules(text = ''): Map<string, string> {
  return new Map(
    text.split(/^(?=# )/m).flatMap((entry) => (entry ? [[entry.split(' ')[1] ?? '', entry] as const] : [])),
  );
}
