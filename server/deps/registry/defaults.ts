type PublicRegistry = 'pypi' | 'crates' | 'go' | 'maven';

const PACKAGE_TYPES = { pypi: 'pypi', crates: 'cargo', go: 'golang', maven: 'maven' };

/** The address that a package manager asks when nothing is configured, ending in `/`. */
export async function defaultRegistry(id: PublicRegistry): Promise<string> {
  const { PackageURL, UrlConverter } = (await import('@socketregistry/packageurl-js')).default;
  // The library gives the address of a package, so ask for one and cut its name off.
  const namespace = id === 'go' || id === 'maven' ? 'marker/' : '';
  const sample = PackageURL.fromString(`pkg:${PACKAGE_TYPES[id]}/${namespace}marker@v1.0.0`);
  const address = UrlConverter.toDownloadUrl(sample)?.url ?? '';
  if (id === 'crates') return `https://index.${new URL(address).host}/`;
  return address.slice(0, address.indexOf('marker'));
}
