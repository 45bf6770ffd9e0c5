/** The address that a package manager asks when nothing is configured, ending in `/`. `type` is a package URL's. */
export async function defaultRegistry(type: string, hasNamespaces = false): Promise<string> {
  const { PackageURL, UrlConverter } = (await import('@socketregistry/packageurl-js')).default;
  // The library gives the address of a package, so ask for one and cut its name off.
  const sample = PackageURL.fromString(`pkg:${type}/${hasNamespaces ? 'marker/' : ''}marker@v1.0.0`);
  const address = UrlConverter.toDownloadUrl(sample)?.url ?? '';
  return address.slice(0, address.indexOf('marker'));
}
