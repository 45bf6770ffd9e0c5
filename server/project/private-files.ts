// Private files are the user's own settings and keys. An untracked one is never stored and is no part of a change.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../platform/files';
import { evidentSecretsIn } from './file-secrets';

const LARGEST_SETTINGS_FILE = 256 * 2 ** 10;

const DOTENV = /^\.env([._-].*)?$|\.env$/i;
const PRIVATE_NAMES = [
  DOTENV,
  /^[._](envrc|flaskenv|dev\.vars|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf|vault[_-]pass\w*)$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)\w*$|\.(key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate)$/i,
  /^\.?(credentials|secrets|kubeconfig)(\.(json|ya?ml|toml|ini|txt|properties|xml|csv))?$/i,
  /[._-]local\.(json|ya?ml|toml|ini|properties)$|^local\.(properties|settings\.json)$/i,
  /^(local_settings|settings_local)\.py$/,
];
/** These are written to be committed, and hold no real values. */
const TEMPLATE = /(^|[._-])(example|sample|template|tmpl|dist|defaults?|schema)([._-]|$)/i;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|c|h|cpp)$/;

/** Names under which people keep settings and keys, but also data that belongs to the project. */
const SETTINGS_FORMAT =
  /\.(json[c5]?|ya?ml|toml|ini|cfg|conf|config|cnf|properties|tfvars|txt|pem|asc|bak)$|^\.?[a-z][\w-]*$|(env|secrets?|credentials)\.sh$/;
/** Files that say how the project is built and tested belong to the change, whatever they hold. */
const PROJECT_DEFINITION =
  /(^|\/)(package(-lock)?\.json|pnpm-[\w-]+\.yaml|(pyproject|Cargo)\.toml|setup\.cfg|(tox|pytest)\.ini|(requirements|constraints)[^/]*\.txt|CMakeLists\.txt|probative\.json|makefile|justfile|\.gitlab-ci\.yml)$|^\.(github|circleci)\//;

/** Whether its name alone shows that a file is private. */
export function hasPrivateName(file: string): boolean {
  const name = path.posix.basename(file);
  if (TEMPLATE.test(name) || (name.startsWith('.env') && CODE.test(name))) return false;
  return PRIVATE_NAMES.some((pattern) => pattern.test(name));
}

export const isDotenv = (file: string): boolean =>
  DOTENV.test(path.posix.basename(file)) && hasPrivateName(file);

/** Whether a file is private, by its name or else because it is a settings file with a secret in it. */
export function isPrivate(file: string, read: () => string | undefined): boolean {
  if (hasPrivateName(file)) return true;
  if (!SETTINGS_FORMAT.test(path.posix.basename(file)) || PROJECT_DEFINITION.test(file)) return false;
  const text = read() ?? '';
  return text.length <= LARGEST_SETTINGS_FILE && !text.startsWith('#!') && evidentSecretsIn(text).length > 0;
}

/** Follows links. Returns undefined for a file that is large, unreadable or not a regular file, such as a pipe. */
export function readSettingsFile(root: string, file: string): string | undefined {
  try {
    const stats = statSync(path.join(root, file));
    if (!stats.isFile() || stats.size > LARGEST_SETTINGS_FILE) return undefined;
    return decodeText(readFileSync(path.join(root, file)));
  } catch {
    return undefined;
  }
}

export const isPrivateOnDisk = (root: string, file: string): boolean =>
  isPrivate(file, () => readSettingsFile(root, file));
