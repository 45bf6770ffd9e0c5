#!/bin/bash
# Runs the gate with the Action's inputs.
set -euo pipefail

arguments=(check --github)
if [ -n "${PROBATIVE_BASE:-}" ]; then arguments+=("--base=$PROBATIVE_BASE"); fi
if [ -n "${PROBATIVE_FAIL_ON:-}" ]; then arguments+=("--fail-on=$PROBATIVE_FAIL_ON"); fi
if [ "${PROBATIVE_REFACTOR:-}" = true ]; then arguments+=(--refactor); fi
# Globbing is off, since an IPv6 address has brackets.
set -f
for address in ${PROBATIVE_ACTION_ACCESS:-}; do arguments+=("--access=$address"); done
if [ -n "${PROBATIVE_COMMAND:-}" ]; then arguments+=(-- "$PROBATIVE_COMMAND"); fi
exec bash "$GITHUB_ACTION_PATH/scripts/action/probative.sh" "${arguments[@]}"
