// Finds the secrets in a project's files, so that reports can leave them out.
import type { ChangedFile } from '../protocol/replay';
import { evidentSecretsIn, secretsInSettings } from './file-secrets';
import { hasPrivateName, readSettingsFile } from './private-files';

const MOST_FILES_READ = 400;

export function secretsInSettingsFiles(root: string, files: string[]): string[] {
  return files
    .slice(0, MOST_FILES_READ)
    .flatMap((file) => secretsInSettings(readSettingsFile(root, file) ?? '', hasPrivateName(file)));
}

/** Findings quote changed files, which may never be meant for a commit. The passwords of tests are made up. */
export function secretsInChange(root: string, changes: ChangedFile[]): string[] {
  return changes
    .filter(({ side, status }) => side !== 'test' && status !== 'deleted')
    .slice(0, MOST_FILES_READ)
    .flatMap(({ path }) => evidentSecretsIn(readSettingsFile(root, path) ?? ''));
}
