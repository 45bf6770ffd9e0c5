// Granting and removing access to a service, in real VS Code.
import { expect, test } from 'vitest';
import { BUGGY, FIX } from '../support/agent-project';
import { scratchRepository } from '../support/scratch';
import { serviceAndItsTest } from '../support/service';
import { sharedEditor } from './fixture';
import { eventually } from './workbench';

const editor = sharedEditor();

test('a refused address is granted after a warning, the check is replayed, and the grant is removed', async () => {
  const project = scratchRepository(BUGGY);
  const { service, files } = await serviceAndItsTest();
  project.write({ ...FIX, ...files });
  const grants = async () => (await project.cli(['access', '--json'])).json.addresses;
  const window = await editor.open(project.root);
  const dialog = window.page.locator('.monaco-dialog-box');
  await window.ready();
  await window.showSidebar();
  await window.openTerminal();
  await window.run('npm test');

  const offer = `Grant Access to ${service.address}`;
  await window.clickRow(offer);
  await eventually(() => dialog.textContent()).toContain('with old and altered code');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  expect([await grants(), service.connections()]).toEqual([[], 1]);

  await window.command('Probative: Show Replay');
  await window.panel.getByRole('button', { name: offer }).click();
  await dialog.getByRole('button', { name: 'Grant and Replay' }).click();
  await eventually(() => window.panel.locator('h1').textContent()).toMatch(
    /^A test backs this change\d+\/\d+ checked$/,
  );
  expect(await grants()).toEqual([service.address]);
  expect(await window.sidebarText()).not.toContain('Grant Access');

  await window.command('Probative: Manage Access…');
  await window.choice(service.address).click();
  await window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await eventually(grants).toEqual([]);
});
