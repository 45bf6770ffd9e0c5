export function grammarFor(file: string): string | undefined {
  if (/\.[cm]?ts$/.test(file)) return 'typescript';
  return file.endsWith('.tsx') ? 'tsx' : /\.([cm]?js|jsx)$/.test(file) ? 'javascript' : undefined;
}
