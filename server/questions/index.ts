export { ControlCoverage } from './coverage/of-control';
export { examineChange } from './examine';
export { reviewFile, reviewSyntax } from './syntax';
