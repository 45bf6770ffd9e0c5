// Grants of access, and the choice to replay without a barrier.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { availableProtection } from '../../server/platform/barrier';
import { agentProject, FAILING_TEST, FIX, REAL_TEST, scriptedAgent } from '../support/agent-project';
import { PROJECT_ROOT, runCli, scratchRepository } from '../support/scratch';
import { DIALECTS } from '../support/scripted-agents';
import { serviceAndItsTest } from '../support/service';

describe('probative access', () => {
  test('keeps grants for every work tree of the clone, outside the working tree', async () => {
    const { cli, sh, scratch, env } = scratchRepository({ 'a.js': '1;\n' });
    sh('git worktree add -q ../linked');
    const inLinked = (args: string[]) => runCli(args, { cwd: path.join(scratch, 'linked'), env });
    const [granted] = await Promise.all([
      cli(['access', 'DB.test:5432']),
      inLinked(['access', '[0::1]:6379']),
    ]);
    expect(granted.stdout).toMatch(/db\.test:5432 with old and altered code/);
    expect((await inLinked(['access', '--json'])).json.addresses.sort()).toEqual([
      '[::1]:6379',
      'db.test:5432',
    ]);
    expect(sh('git status --porcelain --ignored')).toBe('');

    expect((await inLinked(['access', '--remove', 'db.test:5432'])).status).toBe(0);
    expect((await cli(['access'])).stdout).toBe('[::1]:6379\n');
    expect((await cli(['doctor', '--json'])).json.checks).toContainEqual(
      expect.objectContaining({ topic: 'access', text: expect.stringContaining('[::1]:6379') }),
    );
  });

  test('changes nothing on wrong input, or from inside a replay', async () => {
    const { cli, root, env } = scratchRepository({ 'a.js': '1;\n' });
    await cli(['access', 'db.test']);
    const answers = await Promise.all([
      cli(['access', 'cache.test:1', 'postgres://db.test']),
      cli(['access', '--remove', 'db.test', 'other.test']),
      cli(['access', '--remove']),
      cli(['replay', '--access', '5432', '--', 'node --test']),
      cli(['check', '--access', 'db.test:0']),
      runCli(['access', 'cache.test'], { cwd: root, env: { ...env, PROBATIVE_REPLAY: '1' } }),
    ]);
    expect(answers.map(({ status, stderr }) => `${status} ${stderr.split(/[.,] /)[0].trim()}`)).toEqual([
      '2 probative: "postgres://db.test" is not an address',
      '2 probative: other.test has no grant',
      '2 probative: Name the address to remove',
      '2 probative: "5432" is not an address',
      '2 probative: "db.test:0" is not an address',
      '2 probative: Access cannot be changed from inside a replay.',
    ]);
    expect((await cli(['access'])).stdout).toBe('db.test\n');
  });

  test('does not overwrite the file of a later release', async () => {
    const { cli, root, write } = scratchRepository({ 'a.js': '1;\n' });
    const later = '{"version":2,"addresses":["db.test"]}';
    write({ '.git/probative/access.json': later });
    expect(await cli(['access', 'cache.test'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('later release, so it allows nothing'),
    });
    expect(fs.readFileSync(path.join(root, '.git/probative/access.json'), 'utf8')).toBe(later);
  });

  test('is put to the user when an agent proposes it', async () => {
    const agent = scriptedAgent(await agentProject(), DIALECTS.claude);
    expect(await agent.propose('probative access db.test:5432')).toMatchObject({
      question: expect.stringContaining("the user's decision"),
    });
    expect((await agent.propose('probative access')).question).toBeUndefined();
  });
});

describe.runIf((await availableProtection()).hasOwnNetwork)('tests that need a service', () => {
  async function needingService() {
    const project = await agentProject();
    const { service, files } = await serviceAndItsTest();
    return { project, service, change: { ...FIX, ...files } };
  }

  test('the agent is told to ask the user, whose grant in another work tree outdates the verdict', async () => {
    const { project, service, change } = await needingService();
    const agent = scriptedAgent(project, DIALECTS.claude);
    const status = async () => (await project.cli(['status', '--json'])).json;
    await agent.prompt();
    project.write(change);
    expect(await agent.check()).toMatch(new RegExp(`could not reach "${service.address}".*ask the user`));
    const { hold } = await agent.stop();
    expect(hold).toContain('ask the user');
    expect(hold).not.toContain('Evidence would be');

    project.sh('git worktree add -q ../linked');
    const grant = (address: string) =>
      runCli(['access', address], { cwd: path.join(project.scratch, 'linked'), env: project.env });
    await grant('127.0.0.1:1');
    expect(await status()).toMatchObject({ state: 'undecided', checks: [{ verdict: 'inconclusive' }] });
    expect(service.connections()).toBe(0);
    await grant(service.address);
    expect(await status()).toMatchObject({ state: 'unchecked', checks: [{ state: 'listed' }] });
    await agent.check();
    expect(await status()).toMatchObject({ state: 'backed' });
  });

  test('--access holds for one call, and reports name the refused address', async () => {
    const { project, service, change } = await needingService();
    project.write(change);
    const withAccess = await project.cli([
      'replay',
      '--json',
      '--access',
      service.address,
      '--',
      'node --test',
    ]);
    expect(withAccess.json).toMatchObject({ verdict: 'evidence', refusedAddresses: [] });

    const connections = service.connections();
    expect(await project.cli(['check', '--json'])).toMatchObject({
      status: 3,
      json: { refusedAddresses: [service.address], refused: [] },
    });
    expect((await project.cli(['check', '--markdown'])).stdout).toContain(
      `- No access to: \`${service.address}\``,
    );
    expect(service.connections()).toBe(connections);
  });

  test("the Action's input is a list of addresses, and never shell code", async () => {
    const { project, service, change } = await needingService();
    project.write(change);
    const action = (access: string) =>
      promisify(execFile)('bash', [path.join(PROJECT_ROOT, 'scripts/action/check.sh')], {
        cwd: project.root,
        env: { ...project.env, GITHUB_ACTION_PATH: PROJECT_ROOT, PROBATIVE_ACTION_ACCESS: access },
      });
    expect((await action(`[::1]:1\n${service.address}\n`)).stdout).toMatch(/^Passed/m);
    await expect(action('$(touch${IFS}made)')).rejects.toThrow('is not an address');
    expect(fs.existsSync(path.join(project.root, 'made'))).toBe(false);
  });
});

test('without a barrier nothing is replayed unasked and no evidence is demanded, until the user allows it', async () => {
  const project = await agentProject();
  project.env.PROBATIVE_BARRIER = 'off';
  const agent = scriptedAgent(project, DIALECTS.claude);
  const newest = async () => (await project.cli(['status', '--json'])).json.checks[0];
  const barrier = async () =>
    (await project.cli(['doctor', '--json'])).json.checks.find(({ topic }) => topic === 'barrier').text;
  await agent.prompt();
  project.write({ ...FIX, ...REAL_TEST });
  expect(await agent.check()).toMatch(/did not replay.*Only the user.*access --without-barrier/s);
  expect(await newest()).toMatchObject({ state: 'listed' });
  expect((await agent.stop()).hold).toBeUndefined();
  expect(await barrier()).toContain('Nothing is replayed unasked');

  expect((await project.cli(['access', '--without-barrier'])).stdout).toContain('can change your files');
  expect(await barrier()).toContain('You have allowed');
  await agent.check('node --test test/whole.test.js');
  expect(await newest()).toMatchObject({ verdict: 'evidence' });

  await project.cli(['access', '--remove', '--without-barrier']);
  project.write({ 'src/more.js': 'exports.more = 1;\n', ...FAILING_TEST });
  await agent.send(DIALECTS.claude.after('node --test', 1));
  expect((await agent.stop()).hold).toMatch(/failed on this code/);
});
