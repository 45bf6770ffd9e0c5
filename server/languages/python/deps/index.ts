import type { Ecosystem } from '../../../deps/ecosystem';
import { normalise } from '../formats/names';
import { LOCAL_SCRIPTS } from '../../../deps/embedded';

// A requirements file may include a text file of any name, so the resolver decides about those.
const FILES =
  /\.(py[iw]?|ipynb|txt|in|pip)$|(^|\/)((pyproject|pixi)\.toml|Pipfile|setup\.cfg|environment[\w.-]*\.ya?ml)$/;
const IMPORT_STATEMENT =
  /^(>>> )?(from [\w.]+ import [\w(*]|import [a-z_][\w.]*( as \w+)?(, *[\w.]+( as \w+)?)* *(#.*)?\r?$)/m;
/** Kotlin, Scala and Groovy write their imports as Python does. */
const JVM_CODE = /^\s*(package|fun|val|var|object) \w|\) \{\r?$/m;
/** A line of a plain list of requirements. */
const LISTED = /^([\w.-]+(\[[\w, -]+\])?( ?[<>=~!]=? ?\d[\w.*,<>=!]*)?)?\s*(#.*)?\r?$/;

function fence(language: string, text: string): string | undefined {
  if (/^(i?python[\d.]*|py3?|pycon|python-repl|pyi)$/.test(language)) return 'snippet.py';
  if (/^(pip-)?requirements$/.test(language)) return 'requirements.txt';
  if (/^(toml|)$/.test(language) && /^\[(project\b|tool\.poetry|dependency-groups|build-system)/m.test(text))
    return 'pyproject.toml';
  if (language === '' && IMPORT_STATEMENT.test(text) && !JVM_CODE.test(text)) return 'snippet.py';
  const isText = /^(txt|text|plaintext|)$/.test(language);
  const isList =
    isText && /^[\w.-]+[=>~]=\d/m.test(text) && text.split('\n').every((line) => LISTED.test(line));
  return isList ? 'requirements.txt' : undefined;
}

export const python: Ecosystem = {
  id: 'pypi',
  title: 'PyPI',
  reads: (file) => FILES.test(file),
  fence,
  programs: /pip[\d.]*|pipx|pipenv|python[\d.]*|pypy[\d.]*|py|uvx?|poetry|pdm/,
  watches: [
    '**/{pyproject.toml,pixi.toml,package.xml,uv.toml,setup.py,setup.cfg,Pipfile,pip.conf,pip.ini,pyvenv.cfg,.python-version}',
    '**/{uv.lock,poetry.lock,pdm.lock,Pipfile.lock,pylock*.toml,environment*.yml,environment*.yaml}',
    '**/*{requirements,constraints}*.{txt,in,pip}',
    '**/requirements/*',
    '**/site-packages/*.dist-info/RECORD',
  ],
  popular: async () => (await import('./well-known')).rankedDistributions(),
  normalise,
  load: () => import('./resolver'),
  deep: [
    {
      files: /\.(pyw?|txt|in)$|(^|\/)((pyproject|pixi)\.toml|Pipfile|setup\.cfg)$/,
      load: () => import('./deep'),
    },
    { files: /\.pyw?$/, starts: 'tool', load: () => import('./deep/checkers') },
    { files: LOCAL_SCRIPTS, starts: 'tool', load: () => import('./deep/pytest-flags') },
  ],
};
