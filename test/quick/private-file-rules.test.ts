import { expect, test } from 'vitest';
import { secretsInSettings } from '../../server/project/file-secrets';
import { isPrivate } from '../../server/project/private-files';
import { redactorFor, redactStrings } from '../../server/shell/secrets';

test.each([
  ['.env', ''],
  ['api/.env.production', ''],
  ['test.env', ''],
  ['.envrc', ''],
  ['id_ed25519', ''],
  ['config/master.key', ''],
  ['.aws/credentials', ''],
  ['config.local.yaml', ''],
  ['site/local_settings.py', ''],
  ['db.yml', 'password: hunter22\n'],
  ['notes.txt', 'password = correct-horse-battery\n'],
  ['app.ini', 'url = postgres://app:madeup9876@localhost/db\n'],
  ['project-1f2e.json', '{"private_key": "-----BEGIN PRIVATE KEY-----\\nAAAAAAAAAAAAAAAAAAAA\\n"}'],
  ['deploy', '-----BEGIN OPENSSH PRIVATE KEY-----\nAAAAAAAAAAAAAAAAAAAA\n'],
])('%s is private', (file, text) => expect(isPrivate(file, () => text)).toBe(true));

test.each([
  ['.env.example', 'PASSWORD=hunter22\n'],
  ['src/credentials.py', 'password = "hunter22"\n'],
  ['src/passport.local.js', ''],
  ['locales/de.json', '{"password": "Passwort", "new_password": "Neues Passwort 2"}'],
  ['deps.json', '{"jsonwebtoken": "^9.0.0", "token": "1.0.0-rc1", "sort_key": "users_v2"}'],
  ['compose.yml', 'password: ${DB_PASSWORD_2}\nurl: postgres://postgres:postgres@db/app\n'],
  ['.github/workflows/ci.yml', 'POSTGRES_PASSWORD: test1234\n'],
  ['ca.pem', '-----BEGIN CERTIFICATE-----\nAAAAAAAAAAAAAAAAAAAA\n'],
])('%s belongs to the change', (file, text) => expect(isPrivate(file, () => text)).toBe(false));

test.each([
  ['STRIPE=a1b2c3d4e5f6g7', 'STRIPE=[redacted]'],
  ['PASSWORD=swordfish', '[redacted]'],
  ['localhost:5432:app:app:Tr0ub4dor', 'localhost:5432:app:app:[redacted]'],
  [
    'machine example.invalid login me password Tr0ub4dor',
    'machine example.invalid login me password [redacted]',
  ],
  ['S3BUCKETNAME2024=uploads\nURL=http://localhost:3000\nPYTHON=python3.11', undefined],
])('a private file that reads %j is shown without its secrets', (text, shown = text) => {
  expect(redactorFor('', {}, secretsInSettings(text, true))(text)).toBe(shown);
});

test('paths and commits stay whole in a redacted report', () => {
  const commit = 'abc123'.padEnd(40, '0');
  const report = { commit, findings: [{ file: 'abc123.js', message: 'It returns abc123.' }] };
  expect(redactStrings(report, redactorFor('', {}, ['abc123']))).toEqual({
    commit,
    findings: [{ file: 'abc123.js', message: 'It returns [redacted].' }],
  });
});
