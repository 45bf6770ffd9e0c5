import { expect, onTestFinished } from 'vitest';
import { registryEnvironment, startRegistry } from './registry';
import { scratchRepository } from './scratch';
import type { Dialect } from './scripted-agents';

const testOf = (title: string, assertion: string) =>
  `const test = require('node:test');\ntest('${title}', () => require('node:assert').equal(require('../src/percent.js').percent${assertion}));\n`;

export const BUGGY = {
  'package.json': '{"scripts":{"test":"node --test"}}\n',
  'src/percent.js': 'exports.percent = (n) => n;\n',
};
/** A search that nobody asked for then finds the same on a machine of any speed. */
export const UNHURRIED = { 'probative.json': '{"searchSeconds":120}\n' };
export const FIX = { 'src/percent.js': 'exports.percent = (n) => Math.min(n, 100);\n' };
export const HOLLOW_TEST = { 'test/half.test.js': testOf('keeps a half', '(50), 50') };
export const REAL_TEST = { 'test/whole.test.js': testOf('stops at the whole', '(130), 100') };
export const FAILING_TEST = { 'test/wrong.test.js': testOf('doubles', '(1), 2') };

/** A repository with a bug, whose home folder and registries are the test's own. */
export async function agentProject(files: Record<string, string> = {}) {
  const project = scratchRepository({ ...BUGGY, ...files });
  const registry = await startRegistry(['npm lodash lodahs fresh-helper=new']);
  const env = registryEnvironment(registry.url, `${project.scratch}/home`);
  // What a CI job says of its own repository is not true of this one.
  for (const name of Object.keys(project.env)) delete project.env[name];
  Object.assign(
    project.env,
    Object.fromEntries(Object.entries(env).filter(([name]) => !/^(GITHUB|CI)_/.test(name))),
  );
  // A worker may still be using the registry, which closes first.
  onTestFinished(project.settled);
  return { ...project, registry };
}

type Project = Awaited<ReturnType<typeof agentProject>>;

/** An agent that does what the test says, and calls its hooks as the real one would. */
export function scriptedAgent(project: Project, dialect: Dialect, session = 'one') {
  const send = async (event: object) => {
    const payload = { ...dialect.common(project.root, session), ...event };
    const { status, json, stderr } = await project.cli(['hook', dialect.hook], JSON.stringify(payload));
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    return dialect.hear(json ?? {});
  };
  return {
    send,
    prompt: (text = 'Fix the percentage.') => send(dialect.prompt(text)),
    propose: (command: string) => send(dialect.before(command)),
    stop: (isContinuing = false) => send(dialect.stop(isContinuing)),
    edit(files: Record<string, string>) {
      project.write(files);
      return send(dialect.edit(Object.keys(files)[0], project.root));
    },
    /** Reports a passing check, and gives all that it is told once the replay is over. */
    async check(command = 'node --test') {
      const atOnce = await send(dialect.after(command, 0));
      await project.settled();
      const later = await send(dialect.after('ls', 0));
      return [atOnce.context, later.context].filter(Boolean).join('\n');
    },
  };
}
