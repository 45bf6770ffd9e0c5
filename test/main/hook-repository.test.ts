import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { repositoryAt } from '../../server/agents/hooks/repository';
import { findRepository } from '../../server/project/repository';
import { agentProject } from '../support/agent-project';

test("a hook finds what git finds, also in a copy of the project that holds another hook's answer", async () => {
  const { root, scratch, sh } = await agentProject();
  const [copy, linked] = [path.join(scratch, 'copy'), path.join(scratch, 'linked')];
  fs.mkdirSync(path.join(root, '.git/probative'), { recursive: true });
  await repositoryAt(root);
  fs.cpSync(root, copy, { recursive: true });
  sh('git init -q inner && git worktree add -q --detach ../linked');
  for (const folder of [root, path.join(root, 'src'), path.join(root, 'inner'), copy, linked])
    expect(await repositoryAt(folder)).toEqual(await findRepository(folder));
});
