import type { Hue } from '../../media/looks';
import type { ChangeStatus } from '../../server/protocol/checks';

interface StatusLook {
  codicon: string;
  hue: Hue;
  /** For the status bar. */
  word: string;
  /** For the sidebar. */
  headline: string;
}

export const STATUS_LOOKS: Record<ChangeStatus['state'], StatusLook> = {
  backed: { codicon: 'verified-filled', hue: 'green', word: 'Backed', headline: 'A test backs this change' },
  hollow: { codicon: 'unverified', hue: 'yellow', word: 'Hollow', headline: 'No test backs this change' },
  failing: { codicon: 'error', hue: 'red', word: 'Failing', headline: 'A check fails with this change' },
  undecided: {
    codicon: 'question',
    hue: 'foreground',
    word: 'Undecided',
    headline: 'This change is undecided',
  },
  replaying: {
    codicon: 'loading~spin',
    hue: 'foreground',
    word: 'Replaying',
    headline: 'Replaying on the old code…',
  },
  unchecked: {
    codicon: 'circle-large',
    hue: 'foreground',
    word: 'Unchecked',
    headline: 'This change is not checked yet',
  },
  'no-change': {
    codicon: 'circle-large',
    hue: 'foreground',
    word: 'No change',
    headline: 'No change to back',
  },
};
