import type { ReplayReport } from '../../server/protocol/replay';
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
let report: ReplayReport | null = null;

window.addEventListener('message', ({ data: { root, check, report: sent } }: MessageEvent<ToPanel>) => {
  host.setState({ root, id: check.id });
  if (sent !== undefined) report = sent;
  const now = report;
  drawHeader([check, now?.base, now?.notes], () => header(check, now));
  drawTests(now?.tests, () => (now ? testsSection(now) : []));
  drawFindings(now?.findings, () => (now ? findingsSection(now) : []));
  drawChange(now?.examination, () => (now ? changeSection(now) : []));
  drawSplit(now?.split, () => (now ? splitSection(now) : []));
  drawOutput(now?.output, () => (now ? outputSection(now) : []));
});

drawHeader('nothing', () => [element('p.quiet', 'Select a check in the Probative sidebar.')]);
host.postMessage({ type: 'ready' });
