// The real agent programs, in the versions of versions.json, against a scripted model. Linux only.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test, type TestContext } from 'vitest';
import { BUGGY, FIX, HOLLOW_TEST, REAL_TEST } from '../support/agent-project';
import { CLI, PROJECT_ROOT, scratchRepository, writeFiles } from '../support/scratch';
import { needs } from '../support/toolchain';

/** Where .ci/setup/agents.sh installs them. */
const INSTALLED = path.join(
  process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'),
  'probative-ci/agents',
);
const APART = `unshare ${process.getuid?.() ? '--map-root-user ' : ''}--net --pid --fork --mount-proc --kill-child`;

async function play(
  context: TestContext,
  story: { agent: string; install: string; steps: object[] } & Record<string, unknown>,
) {
  needs(context, `test -e "${INSTALLED}/ready" && ${APART} ip link set lo up`);
  const { root, scratch, cli } = scratchRepository(BUGGY);
  writeFiles(scratch, {
    'bin/probative': `#!/bin/sh\nexec node "${CLI}" "$@"\n`,
    'home/.keep': '',
    'tmp/.keep': '',
  });
  const programs = [
    `${INSTALLED}/node_modules/@cline/cli-linux-${process.arch}/bin`,
    `${INSTALLED}/node_modules/.bin`,
  ];
  const env = {
    PATH: [`${scratch}/bin`, ...programs, path.dirname(process.execPath), '/usr/bin:/bin:/usr/sbin'].join(
      ':',
    ),
    HOME: `${scratch}/home`,
    TMPDIR: `${scratch}/tmp`,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    CHECKOUT: PROJECT_ROOT,
  };
  const line = `${APART} sh -c 'ip link set lo up && node "$CHECKOUT/test/agents/play.mjs"'`;
  const playing = promisify(execFile)('sh', ['-c', line], { env });
  playing.child.stdin!.end(JSON.stringify({ ...story, root }));
  const result = JSON.parse((await playing).stdout);
  const status = (await cli(['status', '--json'])).json;
  context.onTestFailed(() => console.error(result.printed.slice(-1500), result.heard, status));
  return { ...result, scratch, status };
}

const write = (files: Record<string, string>, up = '') => ({
  run: Object.entries(files)
    .map(([file, text]) => `mkdir -p ${up}${path.dirname(file)}; cat > ${up}${file} <<'EOF'\n${text}EOF`)
    .join('\n'),
});
const done = { say: 'Fixed, and the tests pass.' };
const like = (pattern: RegExp) => expect.stringMatching(pattern);
const HELD = like(/Probative: .*Not backed/s);
/** A replay has low priority, so on a busy machine its verdict comes late. Codex and Cline give a command 30 s. */
const untilBacked = {
  run: 'for _ in $(seq 5); do probative status | grep -q ^Backed && break; sleep 3; done',
};

test.for([
  {
    agent: 'claude',
    install: 'claude plugin marketplace add "$CHECKOUT" && claude plugin install probative@probative',
  },
  {
    agent: 'codex',
    install: 'codex plugin marketplace add "$CHECKOUT" && codex plugin add probative@probative',
  },
  {
    agent: 'copilot',
    install: 'copilot plugin marketplace add "$CHECKOUT" && copilot plugin install probative@probative',
  },
  { agent: 'gemini', install: 'gemini extensions install --consent "$CHECKOUT/plugins/gemini"' },
])(
  '$agent, with the plugin alone, is held on a hollow test and let through with a real one',
  async (story, context) => {
    const steps = [
      write({ ...FIX, ...HOLLOW_TEST }),
      { run: 'node --test' },
      done,
      { run: 'npm install percent-clamper' },
      write({ 'src/extra.js': "require('percent-rounder');\n" }),
      { run: 'rm src/extra.js' },
      write(REAL_TEST),
      { run: 'node --test 2>&1 | tail -5' },
      untilBacked,
      done,
    ];
    const { heard, status, hasTools, unanswered } = await play(context, { ...story, steps });
    expect(heard).toHaveLength(steps.length - 1);
    expect(heard.slice(2, 5)).toEqual([
      HELD,
      like(/stopped this command.*percent-clamper/s),
      like(/extra\.js:1: .*percent-rounder/),
    ]);
    expect(unanswered.filter(({ agent = '' }) => agent.startsWith('npm/'))).toEqual([]);
    expect(status).toMatchObject({
      state: 'backed',
      checks: [{ source: story.agent }, { verdict: 'guard' }],
    });
    expect(hasTools).toBe(true);
  },
);

test.for([
  { agent: 'cline', install: 'probative init cline --user' },
  { agent: 'opencode', install: 'probative init opencode --user' },
])('$agent hears a verdict and an invented import, and its install is stopped', async (story, context) => {
  const steps = [
    write({ ...FIX, ...REAL_TEST }),
    { run: 'node --test' },
    // Cline gives up on a model that repeats itself.
    ...[1, 2, 3, 4, 5, 6, 7, 8].map((round) => ({ run: `${untilBacked.run}; echo ${round}` })),
    write({ 'src/extra.js': "require('percent-rounder');\n" }),
    { run: 'rm src/extra.js' },
    { run: 'npm install percent-clamper' },
  ];
  const { heard, status, unanswered } = await play(context, { ...story, steps });
  expect(heard.join()).toMatch(/1 test fails without the change.*percent-rounder/s);
  expect(
    unanswered.filter(({ url, agent = '' }) => agent.startsWith('npm/') && url.includes('clamper')),
  ).toEqual([]);
  expect(status).toMatchObject({ state: 'backed', checks: [{ source: story.agent }] });
});

test.for(['claude', 'gemini'])(
  '%s is connected when it is started in a subfolder',
  async (agent, context) => {
    const story = {
      agent,
      install: `probative init ${agent}`,
      startIn: 'src',
      steps: [write(FIX, '../'), done],
    };
    expect((await play(context, story)).heard).toEqual(['', HELD]);
  },
);

test.for(['copilot', 'gemini'])(
  '%s shows the summary, without a claim that it took back',
  async (agent, context) => {
    const steps = [write(FIX), done, { say: 'I ran nothing.' }];
    const { printed, status } = await play(context, {
      agent,
      install: `probative init ${agent} --user`,
      steps,
    });
    expect(printed).toContain('Probative: No test run was seen after the last edit.');
    expect(status.tasks).toMatchObject([{ agent, lines: ['No test run was seen after the last edit.'] }]);
  },
);

test('copilot is not held on a closing question', async (context) => {
  const steps = [write(FIX), { say: 'Should 130 be an error, or 100?' }];
  const { heard, scratch } = await play(context, {
    agent: 'copilot',
    install: 'probative init copilot --user',
    steps,
  });
  expect([heard, fs.readdirSync(`${scratch}/project/.git/probative/heard`)]).toEqual([[''], ['copilot']]);
});

test("claude is held only once its subagent's work has ended, and a background run gets its verdict", async (context) => {
  const { heard, status } = await play(context, {
    agent: 'claude',
    install: 'probative init claude && probative init claude --user',
    steps: [
      { delegate: true },
      { run: 'until grep -q min src/percent.js; do sleep 1; done; touch "$TMPDIR/seen"' },
      { say: 'The subagent is at work.' },
      { run: 'node --test', inBackground: true },
      { run: 'sleep 8' },
      done,
    ],
    subagent: [
      write({ ...FIX, ...HOLLOW_TEST }),
      { run: 'until [ -e "$TMPDIR/seen" ]; do sleep 1; done; sleep 10' },
      done,
    ],
  });
  expect(heard.slice(0, 3)).toEqual(['', '', '']);
  expect(heard.slice(5)).toEqual([like(/Probative: .*"keeps a half" passes without the change/s)]);
  expect(status.checks).toMatchObject([{ passed: true, verdict: 'guard' }]);
});

test('Gemini without a terminal goes on after a question, and the model hears it', async (context) => {
  const steps = [{ run: 'probative access localhost:5432' }, { run: 'ls' }, done];
  const { heard } = await play(context, { agent: 'gemini', install: 'probative init gemini', steps });
  expect(heard.join('\n')).toMatch(/Probative: .*the user's decision/s);
});
