export interface Listing {
  name: string;
  trait?: string;
}

export interface Page {
  type: string;
  body: string;
}

/** The page at `route`, if it is one of this package's. */
type Protocol = (route: string, listing: Listing, accept: string) => Page | undefined;

const json = (value: unknown, type = 'application/json') => ({ type, body: JSON.stringify(value) });
const plain = (body: string, type = 'text/plain') => ({ type, body });

function versionsOf({ trait = '' }: Listing, usual = ['1.0.0', '1.2.3', '2.0.0']) {
  return /^v?\d/.test(trait) ? trait.split(',') : usual;
}

function publishedAt({ trait }: Listing) {
  return new Date(trait === 'new' ? Date.now() - 3.5 * 86_400_000 : '2015-06-01').toISOString();
}

const npm: Protocol = (route, listing, accept) => {
  const { name, trait } = listing;
  if (route !== name) return undefined;
  const created = publishedAt(listing);
  if (trait === 'removed')
    return json({ name, time: { created, unpublished: { time: '2024-02-03T00:00:00Z' } } });
  const bin = trait?.startsWith('bin:') ? { [trait.slice(4)]: 'cli.js' } : undefined;
  const versions = trait === 'placeholder' ? ['0.0.1-security'] : versionsOf(listing);
  return json({
    name,
    'dist-tags': { latest: versions.at(-1) },
    versions: Object.fromEntries(versions.map((version) => [version, { name, version, bin }])),
    ...(accept.includes('install-v1') ? { modified: created } : { time: { created, modified: created } }),
  });
};

const pypi: Protocol = (route, listing, accept) => {
  const name = listing.name.toLowerCase().replace(/[-_.]+/g, '-');
  if (route.replace(/\/$/, '') !== `simple/${name}`) return undefined;
  const isRemoved = listing.trait === 'removed';
  const versions = isRemoved ? [] : versionsOf(listing);
  const wheels = versions.map((version) => `${name.replaceAll('-', '_')}-${version}-py3-none-any.whl`);
  if (!accept.includes('json') || listing.trait === 'html')
    return plain(wheels.map((wheel) => `<a href="/files/${wheel}">${wheel}</a><br>`).join(''), 'text/html');
  const files = wheels.map((filename) => ({
    filename,
    url: filename,
    hashes: {},
    'upload-time': publishedAt(listing),
  }));
  const status = { 'project-status': { status: isRemoved ? 'quarantined' : 'active' } };
  return json(
    { meta: { 'api-version': '1.4' }, name, versions, files, ...status },
    'application/vnd.pypi.simple.v1+json',
  );
};

const crates: Protocol = (route, listing) => {
  if (route === 'config.json') return json({ dl: '/files' });
  const name = listing.name.toLowerCase();
  const folder = [`1`, `2`, `3/${name[0]}`][name.length - 1] ?? `${name.slice(0, 2)}/${name.slice(2, 4)}`;
  if (route !== `${folder}/${name}`) return undefined;
  const shared = {
    name: listing.name,
    deps: [{ name: 'serde', optional: true }],
    features: { std: [] },
    yanked: listing.trait === 'removed',
    pubtime: publishedAt(listing),
  };
  return plain(
    versionsOf(listing)
      .map((vers) => `${JSON.stringify({ ...shared, vers })}\n`)
      .join(''),
  );
};

const go: Protocol = (route, listing) => {
  const prefix = `${listing.name.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`)}/@`;
  if (!route.startsWith(prefix)) return undefined;
  const major = /[./]v(\d+)$/.exec(listing.name)?.[1] ?? 1;
  const versions = versionsOf(listing, [`v${major}.0.0`, `v${major}.2.3`]);
  const query = route.slice(prefix.length);
  if (query === 'v/list') return plain(versions.map((version) => `${version}\n`).join(''));
  const [, version = versions.at(-1), kind] = /^v\/(.+)\.(info|mod)$/.exec(query) ?? [];
  if (!(kind || query === 'latest') || !versions.includes(version ?? '')) return undefined;
  return kind === 'mod'
    ? plain(`module ${listing.name}\n`)
    : json({ Version: version, Time: publishedAt(listing) });
};

const maven: Protocol = (route, listing) => {
  const [group, artifact] = listing.name.split(':');
  const folder = [...group.split('.'), artifact].join('/');
  const versions = versionsOf(listing);
  const coordinates = `<groupId>${group}</groupId><artifactId>${artifact}</artifactId>`;
  const tagged = (version: string) => `<version>${version}</version>`;
  if (route === `${folder}/maven-metadata.xml`) {
    const versioning = `<release>${versions.at(-1)}</release><versions>${versions.map(tagged).join('')}</versions>`;
    return plain(`<metadata>${coordinates}<versioning>${versioning}</versioning></metadata>`, 'text/xml');
  }
  const version = versions.find((one) => route === `${folder}/${one}/${artifact}-${one}.pom`);
  return version ? plain(`<project>${coordinates}${tagged(version)}</project>`, 'text/xml') : undefined;
};

export const PROTOCOLS: Record<string, Protocol> = { npm, pypi, crates, go, maven };
