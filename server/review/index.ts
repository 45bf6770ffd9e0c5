export { examineChange } from './examine';
export { reviewFile, reviewSyntax } from './syntax';
