import tls from 'node:tls';
import { readText } from './files';

/** Where Debian, Red Hat and macOS keep the system's certificates in one file. */
const SYSTEM_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];

/** The certificate authorities that this machine trusts, including any that a company has installed. */
export function trustedCertificates(env: NodeJS.ProcessEnv = process.env): string[] {
  // Only Node.js 22.15 and later can read the stores of Windows and macOS.
  const { getCACertificates } = tls as { getCACertificates?: (kind: 'system') => string[] };
  const files = [env.SSL_CERT_FILE ?? [], env.NODE_EXTRA_CA_CERTS ?? [], SYSTEM_FILES].flat();
  return [
    ...tls.rootCertificates,
    ...(getCACertificates?.('system') ?? []),
    ...files.flatMap((file) => readText(file) ?? []),
  ];
}
