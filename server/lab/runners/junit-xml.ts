import type { Element } from '@xmldom/xmldom';
import { elementsIn, parseXml } from '../../formats/xml';
import type { ReportedTest } from './runner';

/** A `<testcase>` in the words of its report. */
export interface JUnitCase extends Pick<ReportedTest, 'outcome' | 'message' | 'line'> {
  /** The names of the suites around it, from the outermost in. */
  suites: string[];
  className: string;
  name: string;
  file?: string;
}

function resultOf(test: Element): Pick<JUnitCase, 'outcome' | 'message'> {
  const [failure] = [...elementsIn(test, 'failure'), ...elementsIn(test, 'error')];
  if (failure) {
    const [summary, detail] = [failure.getAttribute('message') ?? '', failure.textContent?.trim() ?? ''];
    return {
      outcome: 'failed',
      message: detail.includes(summary.trim()) ? detail : `${summary}\n${detail}`.trim(),
    };
  }
  const isSkipped =
    elementsIn(test, 'skipped').length > 0 ||
    /^(notrun|disabled|skipped)$/.test(test.getAttribute('status') ?? '');
  return { outcome: isSkipped ? 'skipped' : 'passed' };
}

function casesIn(suite: Element, outer: string[], outerFile?: string): JUnitCase[] {
  const name = suite.nodeName === 'testsuite' ? suite.getAttribute('name') : undefined;
  const suites = name ? [...outer, name] : outer;
  const file = suite.getAttribute('file') || suite.getAttribute('filepath') || outerFile;
  return elementsIn(suite).flatMap((child) => {
    if (/^testsuites?$/.test(child.nodeName)) return casesIn(child, suites, file);
    if (child.nodeName !== 'testcase') return [];
    return {
      suites,
      className: child.getAttribute('classname') ?? '',
      name: child.getAttribute('name') ?? '',
      file: child.getAttribute('file') || file,
      line: Number(child.getAttribute('line')) || undefined,
      ...resultOf(child),
    };
  });
}

/** Nothing when the text is no JUnit report. */
export function readJUnit(text: string | undefined): JUnitCase[] | undefined {
  const root = text?.includes('<testsuite') ? parseXml(text)?.documentElement : undefined;
  return root && /^testsuites?$/.test(root.nodeName) ? casesIn(root, []) : undefined;
}
