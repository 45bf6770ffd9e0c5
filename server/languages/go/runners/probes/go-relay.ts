import { relay } from '../../../../lab/runners/probes/shared/relay';
import { goTool, gotestsumAsGo } from './shared/go-tool';

const [folder = '', tool, program = '', ...args] = process.argv.slice(2);
const call = tool === 'gotestsum' ? ['go', ...gotestsumAsGo(args)] : [program, ...args];
relay(goTool, /"Action":"(?!output)/, [folder, 'go', ...call]);
