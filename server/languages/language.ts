import type { Ecosystem } from '../deps/ecosystem';
import type { ToolFolders } from '../project/folders';
import type { ReviewLanguage } from '../questions/language';

/** What a terminal's environment must be, where it can't be read from the command's own process. */
export interface EnvironmentSupport {
  /** After this command, which may have activated a toolchain. */
  after(argv: string[], directory: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  /** With the project's own toolchain, found in the nearest of these folders, unless another is active. */
  ofProject(folders: string[], env: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
}

/** All that is known of one language. This is loaded at every start, so the work sits behind its functions. */
export interface Language extends ReviewLanguage {
  name: string;
  folders?: ToolFolders;
  deps: Ecosystem;
  environment?(): Promise<EnvironmentSupport>;
}
