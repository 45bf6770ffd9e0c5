import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchRepository, writeFiles } from '../support/scratch';
import { needs } from '../support/toolchain';

test('Poetry is slow to say that it has no environment, and so is asked once a replay', async (context) => {
  needs(context, 'python3 --version');
  const { scratch, env, write, cli } = scratchRepository({
    'pyproject.toml': '[tool.poetry]\nname = "pages"\n',
    'pages.py': 'SIZE = 4\n',
  });
  write({
    'pages.py': 'SIZE = 5\n',
    'test_pages.py':
      'import unittest\nimport pages\n\nclass Pages(unittest.TestCase):\n    def test_size(self):\n        self.assertEqual(pages.SIZE, 5)\n',
  });
  const questions = path.join(scratch, 'questions');
  writeFiles(scratch, { 'bin/poetry': `#!/bin/sh\necho "$*" >> ${questions}\nexit 1\n` });
  env.PATH = path.join(scratch, 'bin') + path.delimiter + env.PATH;
  expect((await cli(['replay', '--json', '--', 'python3 -m unittest'])).json.verdict).toBe('evidence');
  expect(fs.readFileSync(questions, 'utf8')).toBe('env info --path\n');
});
