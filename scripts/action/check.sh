#!/bin/bash
# Builds Probative where the Action lies, and runs the gate. The project's own PATH stays as it is.
set -euo pipefail

is_recent() { "$1" -e 'const [a, b] = process.versions.node.split("."); process.exit(a > 20 || (a == 20 && b >= 19) ? 0 : 1)' 2>/dev/null; }

node=
for candidate in "$(command -v node || true)" "${RUNNER_TOOL_CACHE:-}"/node/*/*/{bin/node,node.exe}; do
  if is_recent "$candidate"; then
    node=$candidate
    break
  fi
done
if [ -z "$node" ]; then
  echo '::error title=Probative::Probative needs Node.js 20.19 or later on the runner. Add actions/setup-node before it.'
  exit 2
fi

cli=$GITHUB_ACTION_PATH/dist/probative.cjs
if [ ! -f "$cli" ]; then
  (
    cd "$GITHUB_ACTION_PATH"
    PATH=$(dirname "$node"):$PATH
    npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    node scripts/build.mjs
  )
fi

arguments=(check --github)
if [ -n "${PROBATIVE_BASE:-}" ]; then arguments+=("--base=$PROBATIVE_BASE"); fi
if [ -n "${PROBATIVE_FAIL_ON:-}" ]; then arguments+=("--fail-on=$PROBATIVE_FAIL_ON"); fi
if [ "${PROBATIVE_REFACTOR:-}" = true ]; then arguments+=(--refactor); fi
if [ -n "${PROBATIVE_COMMAND:-}" ]; then arguments+=(-- "$PROBATIVE_COMMAND"); fi
exec "$node" "$cli" "${arguments[@]}"
