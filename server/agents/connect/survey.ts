import { existsSync } from 'node:fs';
import { findProgram } from '../../platform/programs';
import type { Repository } from '../../project/repository';
import type { AgentState } from '../../protocol/messages';
import { AGENT_IDS } from '../formats';
import type { AgentId } from '../formats/format';
import { lastHeard } from '../heard';
import { holdsHook, hookFiles } from '.';
import { AGENT_SETUPS } from './agents';
import { thisHost } from '../../platform/launcher-script';

/** Which agents are on this machine, which are connected, and when each was last heard from in this repository. */
export function surveyAgents(
  place: Repository | string,
  host = thisHost(),
): (AgentState & { id: AgentId })[] {
  return AGENT_IDS.map((id) => {
    const setup = AGENT_SETUPS[id];
    const files = hookFiles(id, typeof place === 'string' ? place : place.root, host);
    const holds = (file: string): boolean => holdsHook(id, file);
    return {
      id,
      label: setup.label,
      found: existsSync(setup.userFolder(host)) || findProgram(setup.program, host.env) !== undefined,
      connected: files.project.some(holds),
      everywhere: files.user.some(holds),
      heardAt: typeof place === 'string' ? undefined : lastHeard(place, id),
    };
  });
}
