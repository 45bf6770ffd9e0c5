#!/bin/bash
# Deepens a shallow checkout: the gate needs the merge base, and the messages of the change's commits.
set -euo pipefail

refs=()
depth=()
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  depth=(--unshallow)
  refs+=("$(git rev-parse HEAD)")
fi
if [ -n "${TARGET:-}" ] && ! git rev-parse --quiet --verify "refs/remotes/origin/$TARGET" >/dev/null; then
  refs+=("+refs/heads/$TARGET:refs/remotes/origin/$TARGET")
fi
if [ ${#refs[@]} -gt 0 ] && ! git fetch --quiet --no-tags --no-recurse-submodules ${depth[@]+"${depth[@]}"} origin "${refs[@]}"; then
  echo '::warning title=Probative::The history could not be fetched. Check out with "fetch-depth: 0".'
fi
