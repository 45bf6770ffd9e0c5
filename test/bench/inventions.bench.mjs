// How many invented APIs `deps` reports as errors, against real installed packages.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

export const usage = 'inventions NPM_PROJECT PYTHON_PROJECT [CLI]';

const ROOT = path.resolve(import.meta.dirname, '../..');
const COUNTED_PER_PACKAGE = 4;
/** Runs each file with the network blocked, and prints those that fail in a way that names the invention. */
const CONFIRM_PYTHON = `
import importlib.metadata, json, runpy, socket, sys
def refuse(*_): raise OSError("no network")
socket.socket.connect = socket.getaddrinfo = refuse
for one in json.load(sys.stdin):
    try:
        if one["kind"] == "extra":
            extras = importlib.metadata.metadata(one["owner"]).get_all("Provides-Extra") or []
            assert one["name"] in extras, one["name"]
        else: runpy.run_path(one["file"])
    except (AssertionError, AttributeError, ImportError, TypeError) as error:
        if one["name"] in str(error): print(one["file"])
    except Exception: pass
`;

function writeInventions(list, project, fileOf) {
  rmSync(path.join(project, 'invented'), { recursive: true, force: true });
  mkdirSync(path.join(project, 'invented'));
  let owner;
  const lines = readFileSync(path.join(import.meta.dirname, 'inventions', list), 'utf8').split('\n');
  return lines.flatMap((line, at) => {
    owner = /^## (.*)/.exec(line)?.[1] ?? owner;
    if (!/^\w/.test(line)) return [];
    const [kind, name, code] = line.split(' | ');
    const file = `invented/${fileOf(at, kind)}`;
    writeFileSync(path.join(project, file), `${code.replaceAll('⏎', '\n')}\n`);
    return [{ owner, kind, name, file }];
  });
}

function confirmedByCompiler(project, inventions) {
  const options = { allowJs: true, checkJs: true, strict: true, module: ts.ModuleKind.Preserve, types: [] };
  const program = ts.createProgram(
    inventions.map(({ file }) => path.join(project, file)),
    options,
  );
  return inventions.filter(({ file, name }) =>
    program
      .getSemanticDiagnostics(program.getSourceFile(path.join(project, file)))
      .some(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' ').includes(`'${name}'`)),
  );
}

function confirmedByRun(project, inventions) {
  const env = {
    MPLBACKEND: 'agg',
    AWS_ACCESS_KEY_ID: 'a',
    AWS_SECRET_ACCESS_KEY: 'a',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  const options = { cwd: project, env, input: JSON.stringify(inventions), encoding: 'utf8' };
  const { stdout } = spawnSync(path.resolve(project, '.venv/bin/python'), ['-c', CONFIRM_PYTHON], options);
  return inventions.filter(({ file }) => stdout.split('\n').includes(file));
}

function judge(cli, project, confirmed) {
  const { stdout } = spawnSync(process.execPath, [cli, 'deps', '--offline', '--json', 'invented'], {
    cwd: project,
    encoding: 'utf8',
  });
  const { findings } = JSON.parse(stdout);
  return confirmed.map((one) => ({
    ...one,
    isSpare: confirmed.filter(({ owner }) => owner === one.owner).indexOf(one) >= COUNTED_PER_PACKAGE,
    severity: findings.find(({ file, name }) => file === one.file && name.includes(one.name))?.severity,
  }));
}

export function run([npm, python, cli = path.join(ROOT, 'dist/probative.cjs')]) {
  const scripts = writeInventions('npm.txt', npm, (at) => `case${at}.${at % 4 < 2 ? 'ts' : 'js'}`);
  const modules = writeInventions('pypi.txt', python, (at, kind) =>
    kind === 'extra' ? `requirements-${at}.txt` : `case${at}.py`,
  );
  const results = {
    npm: judge(cli, npm, confirmedByCompiler(npm, scripts)),
    PyPI: judge(cli, python, confirmedByRun(python, modules)),
  };
  const score = (some) => `${some.filter(({ severity }) => severity === 'error').length} of ${some.length}`;
  for (const [registry, all] of Object.entries(results)) {
    const counted = all.filter(({ isSpare }) => !isSpare);
    console.log(`${registry}: ${score(counted)}; spares ${score(all.filter(({ isSpare }) => isSpare))}`);
    for (const kind of new Set(counted.map((one) => one.kind)))
      console.log(`  ${kind}: ${score(counted.filter((one) => one.kind === kind))}`);
    const missed = counted.filter(({ severity }) => severity !== 'error');
    console.log(
      `  missed: ${missed.map(({ owner, name, severity }) => `${owner} ${name}${severity ? ` (${severity})` : ''}`).join(', ')}`,
    );
  }
}
