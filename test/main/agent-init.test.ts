import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { pluginFiles } from '../../scripts/plugins.mjs';
import { applyConnection, planConnection, refreshLauncher } from '../../server/agents/connect';
import { launcherScript, type Host } from '../../server/platform/launcher-script';
import { hookCommand, isHookCommand } from '../../server/agents/connect/hook-command';
import { surveyAgents } from '../../server/agents/connect/survey';
import { AGENT_IDS } from '../../server/agents/formats';
import { findProgram } from '../../server/platform/programs';
import { agentProject, scriptedAgent } from '../support/agent-project';
import { PROJECT_ROOT, scratchFolder, writeFiles } from '../support/scratch';
import { DIALECTS } from '../support/scripted-agents';

const SETTINGS = '.claude/settings.json';

function setting(files: Record<string, string | Buffer> = {}) {
  const [root, home] = [scratchFolder(), path.join(scratchFolder(), "Jo's $home")];
  writeFiles(root, files);
  const cli = path.join(home, 'extensions/probative.probative-1.0.0/dist/probative.cjs');
  const host: Host = { platform: 'linux', env: {}, home, runtime: process.execPath, cli };
  const plan = (action: 'connect' | 'disconnect', agent = 'claude') =>
    planConnection({ agent, root, action }, host);
  const read = (file = SETTINGS) => fs.readFileSync(path.join(root, file), 'utf8');
  return { root, host, plan, read };
}

test.each(AGENT_IDS)('%s is connected once, and disconnected without a trace', (agent) => {
  const { root, host, plan } = setting();
  expect(plan('connect', agent).notes[0]).toContain("outside the agent's own sandbox");
  applyConnection(plan('connect', agent));
  expect(surveyAgents(root, host).filter(({ connected }) => connected)).toMatchObject([{ id: agent }]);
  expect(plan('connect', agent).edits).toEqual([]);
  applyConnection(plan('disconnect', agent));
  expect(fs.readdirSync(root)).toEqual([]);
});

describe("the user's settings", () => {
  const theirs = { hooks: [{ type: 'command', command: './notify.sh' }] };
  const value = { model: 'é', permissions: { allow: ['Bash(ls:*)'] }, hooks: { Stop: [theirs] } };
  const pretty = `${JSON.stringify(value, null, 2)}\n`;

  test.each(
    Object.entries({
      pretty,
      minified: JSON.stringify(value),
      'tabs, CRLF and a byte order mark': `\uFEFF${JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n')}`,
      'comments and trailing commas': `// mine\n{\n  "hooks": {\n    "Stop": [\n      ${JSON.stringify(theirs)}, // loud\n    ], /* end */\n  },\n}\n`,
    }),
  )('stay as they are, and come back byte for byte: %s', (_name, text) => {
    const { plan, read } = setting({ [SETTINGS]: text });
    applyConnection(plan('connect'));
    const [before, after] = [text, read()].map((each) => parse(each.replace('\uFEFF', '')));
    expect({ ...after, hooks: { Stop: after.hooks.Stop.slice(0, 1) } }).toEqual(before);
    expect(after.hooks.Stop[1].hooks[0].command).toContain('hook claude');
    applyConnection(plan('disconnect'));
    expect(read()).toBe(text);
  });

  test('keep their own hook in a group that also holds an older one of ours', () => {
    const shared = { hooks: [{ type: 'command', command: 'npx probative hook claude' }, ...theirs.hooks] };
    const { plan, read } = setting({ [SETTINGS]: JSON.stringify({ hooks: { Stop: [shared] } }) });
    applyConnection(plan('connect'));
    expect(JSON.parse(read()).hooks.Stop).toEqual([
      theirs,
      { hooks: [expect.objectContaining({ timeout: 120 })] },
    ]);
  });

  test('stay behind their link, with their permissions', () => {
    const { root, plan, read } = setting({ 'dotfiles/claude.json': pretty, '.claude/keep': '' });
    fs.chmodSync(path.join(root, 'dotfiles/claude.json'), 0o600);
    fs.symlinkSync('../dotfiles/claude.json', path.join(root, SETTINGS));
    applyConnection(plan('connect'));
    expect(read('dotfiles/claude.json')).toContain('hook claude');
    expect(fs.statSync(path.join(root, SETTINGS)).mode & 0o777).toBe(0o600);
  });

  test.each([
    ['{\n  "model": \n}', 'line 3: not valid JSON'],
    ['[]', 'must hold a JSON object'],
    ['{"hooks": []}', '"hooks" must be an object'],
    ['{"hooks": {"Stop": {}}}', '"hooks.Stop" must be a list'],
    [Buffer.from('{"model": "é"}', 'latin1'), "can't be read"],
  ])('are refused with the cause: %s', (text, cause) => {
    expect(() => setting({ [SETTINGS]: text }).plan('connect')).toThrow(cause);
  });

  test('are not overwritten after they changed, nor is a Cline script of their own', () => {
    const { root, plan } = setting({ '.clinerules/hooks/PreToolUse': '#!/bin/sh\necho {}\n' });
    const previewed = plan('connect');
    writeFiles(root, { [SETTINGS]: pretty });
    expect(() => applyConnection(previewed)).toThrow('has changed since the preview');
    expect(() => plan('connect', 'cline')).toThrow('a hook of your own');
    expect(plan('disconnect', 'cline').edits).toEqual([]);
  });
});

test('the hook needs no Node.js on PATH, survives an update, and answers with empty JSON once Probative is gone', () => {
  const { host, plan } = setting();
  const bin = scratchFolder();
  fs.symlinkSync('/bin/sh', path.join(bin, 'sh'));
  const call = () =>
    execFileSync('/bin/sh', ['-c', hookCommand('claude', host).own], {
      env: { HOME: host.home, PATH: bin },
      encoding: 'utf8',
      stdio: 'pipe',
    });
  const install = (version: string) => {
    const file = `extensions/probative.probative-${version}/dist/probative.cjs`;
    writeFiles(host.home, {
      [file]: `console.log('${version}', ...process.argv.slice(2), process.env.ELECTRON_RUN_AS_NODE)`,
    });
    return path.join(host.home, file);
  };
  expect(call()).toBe('{}\n');
  install('1.0.0');
  applyConnection(plan('connect'));
  expect(call()).toBe('1.0.0 hook claude 1\n');

  const updated = install('1.1.0');
  refreshLauncher({ ...host, cli: updated });
  expect(call()).toBe('1.1.0 hook claude 1\n');
  fs.rmSync(updated);
  install('1.2.0');
  expect(call()).toBe('1.2.0 hook claude 1\n');
  fs.rmSync(path.join(host.home, 'extensions'), { recursive: true });
  expect(call()).toBe('{}\n');
});

test('on Windows the launcher is a batch file, named in a way that its three shells read alike', () => {
  const host = (home: string): Host => ({
    platform: 'win32',
    env: {},
    home,
    runtime: 'C:\\100%\\Code.exe',
    cli: 'C:\\p.cjs',
  });
  const commands = ['C:\\Users\\jo', 'C:\\Users\\Jo Doe'].map((home) => hookCommand('codex', host(home)).own);
  expect(commands).toEqual([
    'C:/Users/jo/AppData/Local/probative/probative.cmd hook codex',
    `powershell -NoProfile -Command "& 'C:/Users/Jo Doe/AppData/Local/probative/probative.cmd' hook codex"`,
  ]);
  expect(commands.every((command) => isHookCommand('codex', command))).toBe(true);
  expect(launcherScript(host('C:\\Users\\jo'))).toContain('set "runtime=C:\\100%%\\Code.exe"\r\n');
});

test("what is written on Windows and usually committed names no user's folder", () => {
  const { root, host, plan, read } = setting();
  applyConnection(plan('connect'));
  const planned = (agent: string) =>
    planConnection({ agent, root, action: 'connect' }, { ...host, platform: 'win32' }).edits;
  const [shared, personal] = planned('claude');
  expect([read(), shared.after, personal.after]).toEqual([
    expect.stringContaining('hook claude'),
    undefined,
    expect.stringContaining('probative.cmd'),
  ]);
  expect(planned('copilot')[0].after).toBe(plan('connect', 'copilot').edits[0].after);
});

test.each(AGENT_IDS)('%s gets an answer that lets it go on, whatever is missing', (agent) => {
  const { host, plan } = setting();
  const answers = () =>
    [undefined, 'user' as const].map((origin) => {
      const env = { HOME: host.home, PATH: '/nowhere' };
      const line = `PATH=/bin ${hookCommand(agent, host, origin).own}`;
      const { status, stdout, stderr } = spawnSync('/bin/sh', ['-c', line], { env, encoding: 'utf8' });
      return { status, stdout: stdout.trim(), lines: stderr.trim().split('\n').length };
    });
  const twice = (stdout: string) => Array(2).fill({ status: 0, stdout, lines: 1 });
  expect(answers()).toEqual(twice(['claude', 'cursor'].includes(agent) ? '{}' : ''));
  applyConnection(plan('connect', agent));
  expect(answers()).toEqual(twice('{}'));
});

test.each(['cursor', 'claude'])(
  'Cursor gets JSON from the hook for %s when there is nothing to say',
  async (hook) => {
    const project = await agentProject();
    const payload = { ...DIALECTS.cursor.common(project.root, 'one'), ...DIALECTS.cursor.before('ls') };
    expect((await project.cli(['hook', hook], JSON.stringify(payload))).stdout).toBe('{}\n');
    expect(await project.cli(['hook', hook], ' ')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('no input'),
    });
  },
);

test('probative init shows the change, and what it installs answers the agent', async () => {
  const project = await agentProject();
  expect((await project.cli(['init', 'cline', '--dry-run'])).stdout).toMatch(
    /\+\+\+ \.clinerules\/hooks\/PreToolUse.*own sandbox/s,
  );
  expect(project.sh('git status --short')).toBe('');
  const { stdout } = await project.cli(['init', 'cline']);
  expect(stdout).toMatch(/^Connected cline\..*\nChanged files:\n {2}\.clinerules/);
  expect(stdout).not.toContain('+++');
  expect(
    project.sh(`echo '${JSON.stringify(DIALECTS.cline.before('ls'))}' | .clinerules/hooks/PreToolUse`),
  ).toBe('{"cancel":false}\n');
  await project.cli(['init', 'cline', '--undo']);
  expect(project.sh('git status --short')).toBe('');
  expect(await project.cli(['init', 'nobody'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('claude, cursor'),
  });
});

test.each([
  ['claude', SETTINGS, '{}'],
  ['claude', SETTINGS, ''],
  ['claude', SETTINGS, '{ "hooks": {} }\n'],
  ['claude', SETTINGS, '{\n  "hooks": { "Stop": [], "Notification": [ /* none */ ] },\n  "env": {}\n}\n'],
  ['cursor', '.cursor/hooks.json', '{\n  "version": 1,\n  "hooks": {}\n}\n'],
  ['cursor', '.cursor/hooks.json', '{"hooks":{"stop":[]}}'],
  ['gemini', '.gemini/settings.json', '{\n}'],
])('%s gives back %s as it was: %j', (agent, file, text) => {
  const { plan, read } = setting({ [file]: text });
  applyConnection(plan('connect', agent));
  expect(read(file)).toContain(`hook ${agent}`);
  applyConnection(plan('disconnect', agent));
  expect(read(file)).toBe(text);
});

test("Gemini's hook for subfolders stays until its last project is disconnected, and gives way to --user", () => {
  const { root, host } = setting();
  const other = scratchFolder();
  writeFiles(host.home, { '.gemini/settings.json': '{"theme":"dark"}' });
  const after = (folder: string, action: 'connect' | 'disconnect', scope?: 'user') => {
    applyConnection(planConnection({ agent: 'gemini', root: folder, action, scope }, host));
    const text = fs.readFileSync(path.join(host.home, '.gemini/settings.json'), 'utf8');
    return /--via (\w+)/.exec(text)?.[1] ?? text;
  };
  expect([
    after(root, 'connect'),
    after(root, 'connect', 'user'),
    after(other, 'connect'),
    after(root, 'disconnect', 'user'),
    after(root, 'disconnect'),
    after(other, 'disconnect'),
  ]).toEqual(['subfolders', 'user', 'user', 'subfolders', 'subfolders', '{"theme":"dark"}']);
});

test('init with no name connects the agents that are here, and doctor follows the chain', async () => {
  const project = await agentProject({
    'package.json': '{"scripts":{"test":"node --test"},"dependencies":{"lodash":"^1"}}',
  });
  const bin = path.join(project.scratch, 'bin');
  fs.mkdirSync(bin);
  for (const name of ['node', 'git', 'sh', 'bash'])
    fs.symlinkSync(findProgram(name, process.env)!, path.join(bin, name));
  project.env.PATH = bin;
  const doctor = async (topic: string) =>
    (await project.cli(['doctor', '--json'])).json.checks.filter(
      (each: { topic: string }) => each.topic === topic,
    );
  expect(await project.cli(['init'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No agent was found'),
  });

  writeFiles(project.env.HOME!, { '.codex/config.toml': '' });
  expect(await doctor('hooks')).toMatchObject([{ state: 'warning', remedy: 'Run: probative init codex' }]);
  expect((await project.cli(['init', '--user'])).stdout).toContain('Connected codex in every project');
  await scriptedAgent(project, DIALECTS.codex).prompt();
  expect((await project.cli(['doctor'])).stdout).toMatch(
    /^ok +git.*^ok +runner.*^ok +replay .*right verdict.*^ok +replay .*were stopped.*^ok +registry .*"lodash".*^ok +hooks +Codex is connected in every project, and was last heard from just now/ms,
  );

  project.write({ '.cursor/hooks.json': '{"hooks":{"stop":[{"command":"/gone/probative hook cursor"}]}}' });
  expect((await doctor('hooks'))[0]).toMatchObject({
    state: 'fault',
    text: expect.stringContaining('(/gone/probative hook cursor) did not answer'),
  });

  fs.rmSync(path.join(project.env.HOME!, '.local/share/probative/probative'));
  project.write({
    '.npmrc': `registry=${project.registry.url}/down/\n`,
    'probative.json': '{"command":"pytest -q"}',
  });
  const { status, stdout } = await project.cli(['doctor']);
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/^warning +runner.*not on PATH.*^warning +registry.*503.*^fault +hooks/ms),
  ]);
  await project.cli(['init', '--user', '--undo']);
  expect(fs.readdirSync(path.join(project.env.HOME!, '.codex'))).toEqual(['config.toml']);
});

test('the plugins are as their script writes them, and one with no CLI of its own uses the launcher', async () => {
  for (const [file, text] of Object.entries(await pluginFiles()))
    expect(fs.readFileSync(path.join(PROJECT_ROOT, file), 'utf8'), 'Run node scripts/plugins.mjs').toBe(text);
  const project = await agentProject();
  const start = path.join(project.scratch, 'start.cjs');
  fs.copyFileSync(path.join(PROJECT_ROOT, 'plugins/claude/start.cjs'), start);
  await project.cli(['init', 'codex']);
  expect(project.sh(`node ${start} --version`)).toMatch(/^\d+\.\d+/);
});
