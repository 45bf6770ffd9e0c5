import type { Ecosystem } from '../deps/ecosystem';
import type { ToolFolders } from '../project/folders';
import type { ReplayLanguage } from '../replay/language';
import type { ReviewLanguage } from '../review/language';

/** All that is known of one language. This is loaded at every start, so the work sits behind its functions. */
export interface Language extends ReviewLanguage, ReplayLanguage {
  name: string;
  folders?: ToolFolders;
  deps: Ecosystem;
}
