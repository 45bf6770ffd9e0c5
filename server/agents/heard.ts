// When each agent's hooks last reached us in a repository, which shows whether they work.
import path from 'node:path';
import { remove, statsOf, writeAtomically } from '../platform/files';
import type { Repository } from '../project/repository';
import type { AgentId } from './formats/format';

const markOf = ({ stateDir }: Repository, agent: AgentId): string => path.join(stateDir, 'heard', agent);

export function noteHeard(repository: Repository, agent: AgentId): void {
  writeAtomically(markOf(repository, agent), '');
}

export function forgetHeard(repository: Repository, agent: AgentId): void {
  remove(markOf(repository, agent));
}

export function lastHeard(repository: Repository, agent: AgentId): number | undefined {
  return statsOf(markOf(repository, agent))?.mtimeMs;
}
