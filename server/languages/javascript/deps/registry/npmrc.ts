// Registry settings in the terms of .npmrc, into which every package manager's are translated.
import path from 'node:path';
import { parse } from 'ini';
import type { Project } from '../../../../deps/project/project';

export type Settings = Record<string, unknown>;

/** The start of the keys under which npm keeps a registry's credentials. */
export function credentialsKey(address: string): string {
  return address.replace(/^(https?:)?\/\/([^/@]*@)?/, '//').replace(/\/*$/, '/');
}

/** Fills in `${NAME}`, and `${NAME?}`, which may be unset. Another unset variable stays as it is. */
export function expand(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(
    /\$\{(\w+)(\?)?\}/g,
    (hole, name: string, optional?: string) => env[name] || (optional ? '' : hole),
  );
}

/** A registry with its login. `scope` is empty for the default registry, and undefined when only the login is set. */
export function registryEntry(
  scope: string | undefined,
  address: string,
  token?: string,
  pair?: string,
): Settings {
  const basic = pair?.includes(':') && !pair.includes('${') ? Buffer.from(pair).toString('base64') : pair;
  return {
    ...(scope !== undefined && { [scope ? `@${scope.replace(/^@/, '')}:registry` : 'registry']: address }),
    ...(token && { [`${credentialsKey(address)}:_authToken`]: token }),
    ...(basic && { [`${credentialsKey(address)}:_auth`]: basic }),
  };
}

export function readNpmrc(project: Project, file: string): Settings {
  const fill = (value: unknown): unknown => (typeof value === 'string' ? expand(value, project.env) : value);
  const pairs = Object.entries(parse(project.read(file) ?? ''));
  const settings = Object.fromEntries(pairs.map(([key, value]) => [expand(key, project.env), fill(value)]));
  if (typeof settings.cafile === 'string')
    settings.cafile = path.resolve(
      project.absolute(file),
      '..',
      settings.cafile.replace(/^~(?=[\\/])/, project.home),
    );
  return settings;
}
