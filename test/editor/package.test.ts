import fs from 'node:fs';
import path from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { configSchema } from '../../server/project/config';
import { PROJECT_ROOT } from '../support/scratch';

const files = unzipSync(fs.readFileSync(path.join(PROJECT_ROOT, 'probative.vsix')));
const textOf = (file: string) => strFromU8(files[`extension/${file}`]);

test('holds every file that its manifest names, and no source', () => {
  const named = [...textOf('package.json').matchAll(/"(?:\.\/)?((?:dist|media)\/[^"]+)"/g)].map(
    ([, file]) => `extension/${file}`,
  );
  expect(named).toContain('extension/media/icon.png');
  expect(Object.keys(files)).toEqual(expect.arrayContaining(named));
  expect(Object.keys(files).filter((file) => /(?<!\.d)\.ts$|node_modules/.test(file))).toEqual([]);
});

test('credits what the server, the client and the panel bundle', () => {
  const notices = textOf('dist/THIRD-PARTY-NOTICES.txt');
  for (const name of ['simple-git', 'vscode-languageclient', '@vscode/codicons', 'npm-high-impact']) {
    expect(notices).toMatch(new RegExp(`^${name} \\d`, 'm'));
  }
});

test('describes each key of probative.json', () => {
  const { properties, additionalProperties } = JSON.parse(textOf('dist/probative.schema.json'));
  expect(Object.keys(properties)).toEqual(Object.keys(configSchema.shape));
  expect(properties.allow).toMatchObject({
    type: 'array',
    description: expect.stringContaining('never reported'),
  });
  expect(additionalProperties).toBe(false);
});

test('has a page of its own, with no picture or link that VS Code could not follow', () => {
  const page = /Content\.Details" Path="([^"]+)"/.exec(strFromU8(files['extension.vsixmanifest']))![1];
  expect(page).toBe('extension/readme.md');
  expect(textOf('readme.md')).toContain('Judge My Latest Change');
  expect(textOf('readme.md')).not.toContain('](');
});
