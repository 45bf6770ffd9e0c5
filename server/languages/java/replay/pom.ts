import type { Document, Element } from '@xmldom/xmldom';
import { elementsIn, parseXml, serialize } from '../../../formats/xml';

const TEST_PLUGIN = /^(maven-(surefire|failsafe)|jacoco-maven)-plugin$/;
const TEST_BOM = /^(junit|mockito|assertj|testcontainers)-bom$/;
const TEST_PROPERTY = /junit|jupiter|mockito|assertj|hamcrest|testng|surefire|failsafe|jacoco|^argLine$/i;

const textOf = (parent: Element, name: string): string =>
  elementsIn(parent, name)[0]?.textContent?.trim() ?? '';

/** XML without what means nothing to Maven, empty lists included. */
function essence(xml: string): string {
  const lean = xml
    .replace(/<!--.*?-->|(?<=>)\s+|\s+(?=<)/gs, '')
    .replace(/<(\w+)( xmlns="[^"]*")?(><\/\1>|\/>)/g, '');
  return lean === xml ? xml : essence(lean);
}

function isForTests(element: Element): boolean {
  if (element.nodeName === 'dependency')
    return textOf(element, 'scope') === 'test' || TEST_BOM.test(textOf(element, 'artifactId'));
  if (element.nodeName === 'plugin') return TEST_PLUGIN.test(textOf(element, 'artifactId'));
  return (
    element.nodeName === 'testResources' ||
    (element.parentNode?.nodeName === 'properties' && TEST_PROPERTY.test(element.nodeName))
  );
}

interface PomPart {
  /** The names of the elements above it, below `project`. */
  place: string[];
  element: Element;
}

/** Removes the test parts from `parent`, and gives them. Profiles stay whole. */
function takeTestParts(parent: Element, place: string[] = []): PomPart[] {
  return elementsIn(parent).flatMap((element) => {
    if (isForTests(element)) return { place, element: parent.removeChild(element) as Element };
    return /^(profiles|plugin|dependency)$/.test(element.nodeName)
      ? []
      : takeTestParts(element, [...place, element.nodeName]);
  });
}

function insert(document: Document, project: Element, { place, element }: PomPart): void {
  const parent = place.reduce(
    (above, name) =>
      elementsIn(above, name)[0] ??
      (above.appendChild(document.createElementNS(project.namespaceURI, name)) as Element),
    project,
  );
  parent.appendChild(document.importNode(element, true));
}

/** The base's POM with the candidate's test dependencies, test plugins and the properties that those need. */
export function mergePom(base: string, candidate: string): string {
  const document = parseXml(base);
  const [before, after] = [document?.documentElement, parseXml(candidate)?.documentElement];
  if (!document || !before || !after) return base;
  const [earlier, later] = [takeTestParts(before), takeTestParts(after)];
  const textOfParts = (parts: PomPart[]): string =>
    essence(parts.map(({ element }) => serialize(element)).join(''));
  if (essence(serialize(before)) === essence(serialize(after))) return candidate;
  if (textOfParts(earlier) === textOfParts(later)) return base;

  const known = elementsIn(elementsIn(before, 'properties')[0]).map(({ nodeName }) => nodeName);
  const needed = elementsIn(elementsIn(after, 'properties')[0])
    .filter(({ nodeName }) => !known.includes(nodeName) && textOfParts(later).includes(`\${${nodeName}}`))
    .map((element) => ({ place: ['properties'], element }));
  // A dependency that the change moves to the test scope is still the product's on the base.
  const kept = elementsIn(elementsIn(before, 'dependencies')[0]).map((each) => textOf(each, 'artifactId'));
  for (const part of [...later, ...needed])
    if (!kept.includes(textOf(part.element, 'artifactId'))) insert(document, before, part);
  return serialize(document);
}
