import type { ShownReport } from '../../server/protocol/account';
import { isHollow } from '../../server/protocol/verdicts';
import type { ToPanel } from '../messages';
import { element, fill, host, type Child } from './dom';
import { header } from './header';
import { changeSection } from './matrix';
import { findingsSection, outputSection } from './sections';
import { splitSection } from './split';
import { testsSection } from './tests';
import './panel.css';

/** Drawing again loses focus, filters and open rows, so a part is drawn only when what it shows has changed. */
function part(tag: 'header' | 'section'): (shows: unknown, draw: () => Child[]) => void {
  const node = document.body.appendChild(element(tag));
  let drawn: string | undefined;
  return (shows, draw) => {
    const key = JSON.stringify(shows);
    if (key !== drawn) fill(node, ...draw());
    drawn = key;
  };
}

const drawHeader = part('header');
const drawTests = part('section');
const drawFindings = part('section');
const drawChange = part('section');
const drawSplit = part('section');
const drawOutput = part('section');
let report: ShownReport | null = null;

const drawNote = (text: string): void => drawHeader(text, () => [element('p.quiet', text)]);

window.addEventListener('message', ({ data }: MessageEvent<ToPanel>) => {
  if (data === 'gone')
    return drawNote('This check is no longer listed. Choose another in the Probative sidebar.');
  const { report: sent, ...subject } = data;
  const { root, check, account, isCounted } = subject;
  host.setState({ root, id: check.id });
  if (sent !== undefined) report = sent;
  const now = report;
  const isUnbacked = isCounted ? account?.state === 'hollow' : isHollow(check.verdict ?? 'guard');
  drawHeader([subject, now?.base, now?.notes], () => header(subject, now));
  drawTests([now?.tests, isUnbacked], () => (now ? testsSection(now, isUnbacked) : []));
  drawFindings(now?.findings, () => (now ? findingsSection(now) : []));
  drawChange(now?.examination, () => (now ? changeSection(now) : []));
  drawSplit(now?.split, () => (now ? splitSection(now) : []));
  drawOutput(now?.output, () => (now ? outputSection(now) : []));
});

drawNote('Loading the replay…');
host.postMessage({ type: 'ready' });
