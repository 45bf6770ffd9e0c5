import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startRegistry } from '../support/registry';
import { FIXED, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { sharedEditor } from './fixture';
import { eventually } from './workbench';

const editor = sharedEditor({ askForTrust: true });

test("an untrusted window runs nothing and asks no registry of the workspace's, until it is trusted", async () => {
  const ownRegistry = await startRegistry([]);
  const project = slugProject();
  project.write({
    [SOURCE]: FIXED,
    [TESTS]: WITH_EVIDENCE,
    '.npmrc': `registry=${ownRegistry.url}/npm/\n`,
    'extra.js': "import 'left-padder-pro';\n",
  });
  const window = await editor.open(project.root);
  await window.showSidebar();
  await eventually(window.sidebarText).toContain('This workspace is not trusted, so nothing is replayed');

  await window.openFile(path.join(project.root, 'extra.js'));
  await eventually(window.rows).toContainEqual(expect.stringMatching(/^Findings/));
  expect(await window.sidebarText()).toContain('not trusted');
  expect(ownRegistry.requests).toEqual([]);
  expect(fs.existsSync(path.join(project.root, '.git/probative'))).toBe(false);

  await window.command('Workspaces: Manage Workspace Trust');
  await window.page
    .getByRole('button', { name: /^Trust( |$)/ })
    .first()
    .click();
  await window.ready();
  await eventually(() => ownRegistry.requests.map((request) => request.path)).toContain(
    'npm/left-padder-pro',
  );

  project.sh('rm extra.js');
  await window.page.addInitScript(() => {
    const note = () =>
      document.querySelector('.part.sidebar')?.textContent?.includes('not trusted') &&
      sessionStorage.setItem('flashed', 'yes');
    new MutationObserver(note).observe(document, { subtree: true, childList: true });
  });
  await window.reload();
  await eventually(window.sidebarText).toContain('Judge My Latest Change');
  expect(await window.page.evaluate(() => sessionStorage.getItem('flashed'))).toBeNull();
});
