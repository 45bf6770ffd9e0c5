import { DOMParser, type Document, type Element } from '@xmldom/xmldom';
import type { ReportedTest } from './runner';

/** A `<testcase>` in the words of its report. */
export interface JUnitCase extends Pick<ReportedTest, 'outcome' | 'message' | 'line'> {
  /** The names of the suites around it, from the outermost in. */
  suites: string[];
  className: string;
  name: string;
  file?: string;
}

/** Nothing when the text is not XML, as when its writer was ended half-way. */
export function parseXml(text: string | undefined): Document | undefined {
  try {
    return text
      ? new DOMParser({ onError: () => undefined }).parseFromString(text.trimStart(), 'text/xml')
      : undefined;
  } catch {
    return undefined;
  }
}

export function elementsIn(parent: Element | null | undefined, name?: string): Element[] {
  return [...(parent?.childNodes ?? [])].filter(
    (node): node is Element =>
      node.nodeType === node.ELEMENT_NODE && (name === undefined || node.nodeName === name),
  );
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
