import { expect, test } from 'vitest';
import { agentProject, FIX, HOLLOW_TEST, REAL_TEST, scriptedAgent } from '../support/agent-project';
import { DIALECTS } from '../support/scripted-agents';

test.each(Object.entries(DIALECTS))(
  '%s is told of a hollow test, held, and let through with a real one',
  async (_name, dialect) => {
    const project = await agentProject();
    const agent = scriptedAgent(project, dialect);
    await agent.prompt();
    expect((await agent.propose('npm install percent-clamper')).denial).toContain('percent-clamper');

    await agent.edit(FIX);
    project.write(HOLLOW_TEST);
    expect(await agent.check()).toMatch(
      /also passes without the change.*"keeps a half"\.\nEvidence would be/,
    );
    expect((await agent.stop()).hold).toMatch(/Not backed.*"keeps a half".*passing guards are enough/s);

    project.write(REAL_TEST);
    expect(await agent.check()).toContain(
      '1 test fails without the change, which is evidence for it: "stops at the whole"',
    );
    expect((await agent.stop(true)).hold).toBeUndefined();

    const { json } = await project.cli(['status', '--json']);
    expect(json).toMatchObject({
      state: 'backed',
      checks: [
        { source: dialect.hook, verdict: 'evidence', stale: false },
        { source: dialect.hook, verdict: 'guard', stale: true },
      ],
    });
  },
);
