import { contentOf, readStatements, type PythonToken } from './statements';
import { readIni } from '../../../formats/ini';
import { emptyManifest, type PythonManifest } from './model';
import { addEntry, readRequirement } from './requirement';

const LIST_KEYS = /^(install|setup)[-_]requires$|^(tests|extras)[-_]require$/;

export function readSetupCfg(text: string): PythonManifest {
  const manifest = emptyManifest();
  for (const { section, key, lines } of readIni(text)) {
    const first = lines[0]?.text.trim() ?? '';
    if (section === 'metadata' && key === 'name') manifest.name = first;
    if (!(section === 'options' && LIST_KEYS.test(key)) && section !== 'options.extras_require') continue;
    if (first.startsWith('file:'))
      manifest.includes.push(
        ...first
          .slice('file:'.length)
          .trim()
          .split(/\s*,\s*/),
      );
    else
      for (const { text: line, start } of lines)
        addEntry(manifest, line.replace(/\s#.*/, ''), start, key !== 'install-requires');
  }
  return manifest;
}

/** The tokens of the value that begins at `from`. */
function valueAt(tokens: PythonToken[], from: number): PythonToken[] {
  const depth = tokens[from]?.depth ?? 0;
  const end = tokens.findIndex(
    (token, at) => at > from && (token.depth < depth || (token.depth === depth && token.text === ',')),
  );
  return tokens.slice(from, end < 0 ? undefined : end);
}

/** The strings that are whole items of list literals, and not subscripts such as `extras["all"]`. */
function listedStrings(value: PythonToken[]): PythonToken[] {
  const isList: boolean[] = [];
  return value.filter(({ kind, text, depth }, at) => {
    if (/^[[({]$/.test(text)) isList[depth + 1] = text === '[' && /^[:+,]?$/.test(value[at - 1]?.text ?? '');
    return (
      kind === 'string' && isList[depth] && /^[[,][\],]$/.test(`${value[at - 1]?.text}${value[at + 1]?.text}`)
    );
  });
}

/** What setup.py spells out. It is never run, so a computed list makes it partial. */
export function readSetupPy(text: string): PythonManifest {
  const manifest = emptyManifest();
  const statements = readStatements(text);
  const assigned = (name: string): PythonToken[] =>
    statements.find(({ tokens }) => tokens[0]?.text === name && tokens[1]?.text === '=')?.tokens.slice(2) ??
    [];
  for (const { tokens } of statements.filter((one) => one.tokens.some((token) => token.text === 'setup'))) {
    tokens.forEach(({ text: key, depth }, at) => {
      if (depth !== 1 || tokens[at + 1]?.text !== '=') return;
      const typed = valueAt(tokens, at + 2);
      const value = typed.length === 1 && typed[0]?.kind === 'name' ? assigned(typed[0].text) : typed;
      if (key === 'name' && value[0]?.kind === 'string') manifest.name = contentOf(value[0]).text;
      if (key === 'dependency_links') manifest.indexes.push({ address: '', role: 'links' });
      if (!LIST_KEYS.test(key)) return;
      if (value.some(({ kind }) => kind === 'name')) manifest.isPartial = true;
      // A comprehension's strings may be file names or parts of names.
      if (value.some((token) => token.text === 'for' || token.text === 'in')) return;
      const entries = listedStrings(value).map(contentOf);
      manifest.requirements.push(
        ...entries
          .flatMap((entry) => readRequirement(entry.text, entry.start) ?? [])
          .map((one) => ({ ...one, isOptional: key !== 'install_requires' })),
      );
    });
  }
  return manifest;
}
