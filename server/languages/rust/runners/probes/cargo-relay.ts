import { relay } from '../../../../lab/runners/probes/shared/relay';
import { cargoTool } from './shared/cargo-tool';

relay(cargoTool, /^(test|running) |^ +(Running|Doc-tests) /, process.argv.slice(2));
