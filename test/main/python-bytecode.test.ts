// The sandbox starts with the user's bytecode, which must never stand in for other source.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { agentProject } from '../support/agent-project';
import { needs } from '../support/toolchain';

const REPLAY = ['replay', '--json', '--', 'python3 check.py'];
const CHECK = 'import calc, units\nassert calc.half(3) == 1.5 * units.ONE\n';

async function pythonProject() {
  const project = await agentProject({
    'calc.py': 'def half(x):\n    return x //2\n',
    'units.py': 'ONE = 1\n',
    '.gitignore': '__pycache__\n',
  });
  delete project.env.PYTHONDONTWRITEBYTECODE;
  project.write({ 'calc.py': 'def half(x):\n    return x / 2\n', 'check.py': CHECK });
  return project;
}

test('an unchanged module is not compiled again, and a changed one of the same size is', async (context) => {
  needs(context, 'python3 --version');
  const { sh, write, cli } = await pythonProject();
  const script = [
    'import os, sys',
    'compiled = []',
    'sys.addaudithook(lambda name, args: name == "compile" and compiled.append(os.path.basename(str(args[1]))))',
    'import calc, units',
    'assert "units.py" not in compiled',
    'assert calc.half(3) == 1.5',
  ];
  write({ 'check.py': script.join('\n') });
  sh("python3 -c 'import calc, units'");
  expect((await cli(REPLAY)).json).toMatchObject({ verdict: 'evidence' });
});

test('bytecode from an earlier text with the same size and time is not used', async (context) => {
  needs(context, 'python3 --version');
  const { root, sh, write, cli } = await pythonProject();
  for (const text of ['ONE = 2\n', 'ONE = 1\n']) {
    write({ 'units.py': text });
    fs.utimesSync(path.join(root, 'units.py'), 1e9, 1e9);
    expect(sh("python3 -c 'import units; print(units.ONE)'").trim()).toBe('2');
  }
  expect((await cli(REPLAY)).json.verdict).toBe('evidence');
});
