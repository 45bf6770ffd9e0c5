import picomatch from 'picomatch';
import type { Answer, Remote } from '../../../deps/registry/question';

/** A place that the build tool would look in: one to ask, or the answer that says why it can't be asked. */
export type MavenRepository = Remote | Answer<never>;

/** A proxy's settings, under the names that Maven's settings give them. */
export type ProxySettings = (
  key: 'host' | 'port' | 'username' | 'password' | 'nonProxyHosts',
) => string | undefined;

const PROPERTIES = { host: 'proxyHost', port: 'proxyPort', username: 'proxyUser', password: 'proxyPassword' };

/** The proxy that Java's system properties, such as `https.proxyHost`, name for an address. */
export function proxyOfProperties(
  url: string,
  property: (name: string) => string | undefined,
): ProxySettings {
  return (key) =>
    property(key === 'nonProxyHosts' ? 'http.nonProxyHosts' : `${url.replace(/:.*/, '')}.${PROPERTIES[key]}`);
}

/** The address of the first proxy that does not exempt the repository's host. */
export function proxyFor(url: string, proxies: ProxySettings[]): string | undefined {
  const hostname = URL.canParse(url) ? new URL(url).hostname : '';
  const proxy = proxies.find(
    (one) => one('host') && !picomatch.isMatch(hostname, one('nonProxyHosts')?.match(/[^|,\s]+/g) ?? []),
  );
  if (!proxy) return undefined;
  const login = [proxy('username'), proxy('password')].map((part = '') => encodeURIComponent(part)).join(':');
  return `http://${proxy('username') ? `${login}@` : ''}${proxy('host')}:${proxy('port') ?? 8080}`;
}
