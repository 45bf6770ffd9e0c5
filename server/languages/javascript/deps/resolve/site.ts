import type { SourceText } from '../../../../deps/ecosystem';
import type { Project } from '../../../../deps/project/project';
import type { CodeBlock } from '../source/blocks';
import type { JsImport } from '../source/scan';

/** One import, with all that surrounds it. */
export interface JsFileContext extends JsImport {
  project: Project;
  source: SourceText;
  folder: string;
  block: CodeBlock;
  /** The specifier without a query or a fragment. */
  request: string;
}

/** Whether an imported name may be a type. A code block's language is often given loosely. */
export function allowsTypes({ source }: JsFileContext): boolean {
  return source.isSnippet || !/\.([cm]?js|jsx)$/.test(source.file);
}
