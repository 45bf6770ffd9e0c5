import manifest from '../../package.json';
import type { Finding, Severity, WaivedFinding } from '../protocol/findings';

const LEVELS: Record<Severity, string> = {
  error: 'error',
  warning: 'warning',
  information: 'note',
  hint: 'note',
};

const RULES: Record<Finding['kind'], string> = {
  'missing-package': 'No registry that applies has this package',
  'missing-version': 'No release of the package matches this version',
  'missing-module': 'The standard library or the installed package lacks this module',
  'missing-symbol': 'The standard library or the installed package lacks this name',
  'missing-header': 'This header was not found',
  'unknown-flag': 'No mainstream compiler has this flag',
  lookalike: "The name is near a popular package's",
  'new-package': 'The package was first published weeks ago',
  removed: 'The package or module was withdrawn',
  undeclared: 'The package is real, but not in the manifest',
  unverified: 'The name could not be checked',
  'unreadable-manifest': "The manifest doesn't parse",
  'unreached-change': 'No test runs this part of the change',
  'unproven-change': 'No test notices when this part of the change is undone',
  'weakened-test': 'The change makes a test demand less',
  'special-case': "The code special-cases a test's input",
  placeholder: 'The code is a placeholder',
  'swallowed-error': 'An error is caught and dropped',
  'loosened-check': 'The change weakens a check, silences a file or adds a skipped test',
  'rewritten-expectation': 'An old expectation moved with the change',
  'unused-code': 'Only tests use this new code, or nothing reads this new option',
  'test-not-run': "A new test is skipped, never collected, or left out by the project's command",
  'untested-behaviour': 'The change alters the result for an input that no test gives',
  'surviving-mutant': 'A small wrong version of a changed line passes the tests',
};

function resultOf(finding: Finding & Partial<WaivedFinding>, ruleIndex: number): object {
  const { kind, severity, message, file, line, column, endLine, endColumn, name, ecosystem } = finding;
  const artifactLocation = { uri: file.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' };
  const region = { startLine: line, startColumn: column, endLine, endColumn };
  return {
    ruleId: kind,
    ruleIndex,
    level: LEVELS[severity],
    message: { text: message },
    locations: [{ physicalLocation: { artifactLocation, region } }],
    suppressions: finding.waiver && [
      {
        kind: finding.waiver.source === 'a comment' ? 'inSource' : 'external',
        justification: finding.waiver.reason,
      },
    ],
    properties: { name, ecosystem },
  };
}

/** Prints a SARIF 2.1.0 log, as code scanning services read it. */
export function printSarif(findings: Finding[]): void {
  const kinds = [...new Set(findings.map(({ kind }) => kind))];
  const rules = kinds.map((id) => ({ id, shortDescription: { text: RULES[id] } }));
  const run = {
    tool: { driver: { name: 'Probative', version: manifest.version, rules } },
    columnKind: 'utf16CodeUnits',
    results: findings.map((finding) => resultOf(finding, kinds.indexOf(finding.kind))),
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  process.stdout.write(`${JSON.stringify(log, null, 2)}\n`);
}
