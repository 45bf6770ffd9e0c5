/** Reads a go.sum and a vendor/modules.txt alike. */
export function recordedVersions(text: string): Map<string, Set<string>> {
  const versions = new Map<string, Set<string>>();
  for (const [, module = '', version = ''] of text.matchAll(/(?:^# |^|=> )([\w.~/-]+) (v[^\s/]+)/gm))
    versions.set(module, (versions.get(module) ?? new Set<string>()).add(version));
  return versions;
}

/** The entries of vendor/modules.txt, by module. */
export function vendoredModules(text = ''): Map<string, string> {
  return new Map(
    text.split(/^(?=# )/m).flatMap((entry) => (entry ? [[entry.split(' ')[1] ?? '', entry] as const] : [])),
  );
}
