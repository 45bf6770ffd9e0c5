import type { Ecosystem } from '../deps/ecosystem';
import type { Language as ReplayLanguage } from '../replay/language';
import type { ToolFolders } from '../project/folders';

/** All that is known of one language. This is loaded at every start, so the work sits behind its functions. */
export interface Language {
  name: string;
  folders?: ToolFolders;
  deps: Ecosystem;
  replay(): Promise<ReplayLanguage>;
}
