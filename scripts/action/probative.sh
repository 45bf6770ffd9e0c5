#!/usr/bin/env bash
# Runs the CLI from a clone of this repository, and builds it first if need be. The project's own PATH stays as it is.
set -euo pipefail

home=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

is_recent() { "$1" -e 'const [a, b] = process.versions.node.split("."); process.exit(a > 20 || (a == 20 && b >= 19) ? 0 : 1)' 2>/dev/null; }

node=
for candidate in "$(command -v node || true)" "${RUNNER_TOOL_CACHE:-}"/node/*/*/{bin/node,node.exe}; do
  if is_recent "$candidate"; then
    node=$candidate
    break
  fi
done
if [ -z "$node" ]; then
  echo 'probative: Node.js 20.19 or later was not found. Install it, or in a workflow add actions/setup-node.' >&2
  exit 2
fi

# The build writes the schema last, so one that was cut short is made again.
if [ ! -f "$home/dist/probative.schema.json" ]; then
  (
    cd "$home"
    PATH=$(dirname "$node"):$PATH
    npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    node scripts/build.mjs
  ) >&2
fi

exec "$node" "$home/dist/probative.cjs" "$@"
