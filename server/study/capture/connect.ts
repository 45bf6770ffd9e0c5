import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { applyConnection, planConnection } from '../../agents/connect';
import { thisHost } from '../../platform/launcher-script';
import { setAutomatic } from '../../checks/settings';
import { remove, writeAtomically } from '../../platform/files';
import { assetPath, relativeInside, toPosix } from '../../platform/paths';
import { quote } from '../../shell/words';
import type { Checkout } from '../checkout';
import type { Agent } from '../definition';
import { Channel } from './channel';

const SHIMMED =
  'node npm npx pnpm yarn bun jest vitest mocha python python3 pytest tox uv poetry go cargo mvn gradle make ctest';

/**
 * A check runs without the shims, so that what it starts is not seen again. Anything else, such as the agent itself,
 * keeps them. A program that becomes another (`npm` is `env node`) is one command, and a version manager that looks
 * the same name up again must not find the shim for ever.
 */
function shimScript(entry: string): string {
  const capture = `ELECTRON_RUN_AS_NODE=1 ${quote(toPosix(process.execPath))} ${quote(toPosix(entry))}`;
  return `#!/bin/sh
name=\${0##*/} shims=\${0%/*}
case $PATH in *"$shims":*) others=\${PATH%%"$shims":*}\${PATH#*"$shims":} ;; *) others=$PATH ;; esac
real=$(PATH=$others command -v "$name") || exit 127
case $PROBATIVE_SHIM in
  "$$ $name") PATH=$others ;;
  "$$ "*) ;;
  *) if PATH=$others ${capture} start "$name" "$@" </dev/null; then
       PATH=$others
       "$real" "$@"
       status=$?
       ${capture} "$status" "$name" "$@" </dev/null >&2
       exit "$status"
     fi ;;
esac
PROBATIVE_SHIM="$$ $name" exec "$real" "$@"
`;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function withShims(env: NodeJS.ProcessEnv, folder: string, entry: string): NodeJS.ProcessEnv {
  const variable = Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  const folders = (env[variable] ?? '').split(path.delimiter);
  // A shim for a program that is not there would make it seem installed.
  const isInstalled = (name: string): boolean =>
    folders.some((each) => [name, `${name}.exe`].some((file) => isProgram(path.join(each, file))));
  for (const name of SHIMMED.split(' ').filter(isInstalled))
    writeAtomically(path.join(folder, name), shimScript(entry), 0o755);
  return { ...env, [variable]: [folder, ...folders].join(path.delimiter) };
}

/** Has the agent's commands reported, by its hooks or else by shims. Gives the environment to start it in. */
export function connect(checkout: Checkout, { hooks }: Agent): { channel: Channel; env: NodeJS.ProcessEnv } {
  const { root, env } = checkout;
  const folder = path.join(checkout.site.folder, 'capture');
  const channel = new Channel(folder);
  const entry = path.join(folder, 'capture.mjs');
  const worker = JSON.stringify(pathToFileURL(assetPath('study-capture.js')));
  remove(folder);
  writeAtomically(entry, `import { capture } from ${worker};\nawait capture(import.meta.dirname);\n`);
  // Hooks in the user's own settings would give feedback in every arm.
  setAutomatic(checkout.store.repository, false);
  if (!hooks) return { channel, env: withShims(env, path.join(folder, 'shims'), entry) };

  const host = { ...thisHost(), cli: entry, env: { XDG_DATA_HOME: folder, LOCALAPPDATA: folder } };
  const plan = planConnection({ agent: hooks, root, action: 'connect', scope: 'root' }, host);
  applyConnection(plan);
  for (const file of plan.edits.flatMap((edit) => relativeInside(root, edit.file) ?? []))
    checkout.ignore(file);
  return { channel, env };
}
