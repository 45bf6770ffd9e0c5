// The scripts with which agents check a fix, replayed unasked behind the barrier.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { agentProject, FIX, REAL_TEST, scriptedAgent } from '../support/agent-project';
import { DIALECTS } from '../support/scripted-agents';
import { needs } from '../support/toolchain';

async function fixed() {
  const project = await agentProject({
    'calc.py': 'def half(x):\n    return x // 2\n',
    '.gitignore': '__pycache__\n',
  });
  project.env.TMPDIR = `${project.scratch}/tmp`;
  fs.mkdirSync(project.env.TMPDIR);
  const agent = scriptedAgent(project, DIALECTS.claude);
  await agent.prompt();
  project.write({ ...FIX, 'calc.py': 'def half(x):\n    return x / 2\n' });
  const run = (line: string) => (project.sh(line), agent.check(line));
  return { project, agent, run, status: async () => (await project.cli(['status', '--json'])).json };
}

const HALVES = 'from calc import half\nassert half(3) == 1.5';

test.for([
  `python3 - <<'EOF'\n${HALVES}\nEOF`,
  `node -e "require('assert').equal(require('./src/percent').percent(130), 100)"`,
  `cat > $TMPDIR/repro.py <<'EOF'\n${HALVES}\nEOF\nPYTHONPATH=. python3 $TMPDIR/repro.py`,
  `cat > $TMPDIR/repro.py <<'EOF'\n${HALVES}\nEOF\nPYTHONPATH=. python3 $TMPDIR/repro.py; rm $TMPDIR/repro.py`,
])('is evidence that will not last: %j', async (line, context) => {
  needs(context, 'python3 --version');
  const { run, status } = await fixed();
  expect(await run(line)).toMatch(/which is evidence for it.*thrown away/s);
  expect(await status()).toMatchObject({ state: 'shown', next: expect.stringContaining('script') });
});

test('one that checks nothing says nothing, and can neither write outside nor reach the network', async () => {
  const { project, run, status } = await fixed();
  const log = `${project.scratch}/outside.log`;
  const script = `require('fs').appendFileSync('${log}', 'ran'); fetch('${project.registry.url}/seen').catch(() => {})`;
  expect(await scriptedAgent(project, DIALECTS.claude).check(`node -e "${script}"`)).toBe('');
  expect([fs.existsSync(log), project.registry.requests]).toEqual([false, []]);
  expect(await status()).toMatchObject({ state: 'unchecked', checks: [{ state: 'done' }] });

  project.write(REAL_TEST);
  await run('node --test');
  expect(
    await run(`node -e "require('assert').equal(require('./src/percent').percent(130), 100)"`),
  ).not.toContain('thrown away');
});
