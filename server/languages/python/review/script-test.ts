// Turns a script into a file with one test.
import path from 'node:path';
import { reindented } from '../../../change/source/indent';
import type { ParsedFile } from '../../../change/source/tree';
import type { ScriptToKeep, TestFile } from '../../../questions/search/rules';

export const usesUnittest = ({ text }: ParsedFile): boolean =>
  /^class \w+\([\w.]*TestCase\)/m.test(text) && !/^(def test|(import|from) pytest\b)/m.test(text);

export function testFromScript({ script, neighbour, subject, expectations }: ScriptToKeep): TestFile {
  const isUnittest = usesUnittest(neighbour);
  const statements = script.root.named
    .flatMap((each) => (/^if __name__ *==/.test(each.text) ? (each.child('consequence')?.named ?? []) : each))
    // The runner finds the project by itself.
    .filter(({ text }) => !text.startsWith('sys.path.'));
  const imports = statements.filter(({ type }) => /^(future_)?import_/.test(type));
  const isCaptured = expectations.length > 0;
  const indent = isUnittest ? '        ' : '    ';
  const calls = statements
    .filter((each) => !imports.includes(each))
    .map((each) =>
      // A script's own way to succeed would end the runner.
      reindented(
        each,
        indent + (isCaptured ? '    ' : ''),
        each.text.replace(/\b(sys\.)?exit\(0?\)/g, 'pass'),
      ),
    );
  const assertions = expectations.map(({ text, isWholeLine, isPrinted }) => {
    const [part, whole] = [JSON.stringify(text), `output.getvalue()${isWholeLine ? '.splitlines()' : ''}`];
    return isUnittest
      ? `${indent}self.assert${isPrinted ? '' : 'Not'}In(${part}, ${whole})`
      : `${indent}assert ${part} ${isPrinted ? '' : 'not '}in ${whole}`;
  });
  const name = `test_${subject.replace(/\W/g, '_')}_regression`;
  const lines = [
    ...imports.filter(({ type }) => type.startsWith('future_')).map(({ text }) => text),
    ...(isCaptured ? ['import contextlib', 'import io'] : []),
    ...(isUnittest ? ['import unittest'] : []),
    ...imports.filter(({ type }) => !type.startsWith('future_')).map(({ text }) => text),
    '\n',
    isUnittest ? `class RegressionTest(unittest.TestCase):\n    def ${name}(self):` : `def ${name}():`,
    ...(isCaptured ? [`${indent}with contextlib.redirect_stdout(io.StringIO()) as output:`] : []),
    ...calls,
    ...assertions,
  ];
  const { dir, name: sibling } = path.posix.parse(neighbour.file);
  const stem = sibling.endsWith('_test') ? `${name.slice('test_'.length)}_test` : name;
  return { file: path.posix.join(dir, `${stem}.py`), name, code: `${lines.join('\n')}\n` };
}
