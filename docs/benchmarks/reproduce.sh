#!/usr/bin/env bash
# Measures and writes docs/how-it-works/benchmarks.md and its plots. The one argument says what machine this is.
# TAMPR names a built command to use in place of a release build.
set -euo pipefail
cd "$(dirname "$0")/../.."
machine=${1:-$(uname -sm)}
if [ -z "${TAMPR:-}" ]; then
  cargo build --release
  TAMPR=target/release/tampr
fi

work=target/benchmarks
rm -rf "$work"
# The seeds from 1000 are kept for this page: never tune the planner on them.
"$TAMPR" generate suite --seed 1000 --count 3 --output "$work/scenes"
"$TAMPR" bench scenes "$work/scenes" --planners default,rsc,stilman,uniform --seeds 3 --time-limit 2 --jobs 1 \
  --output "$work/results.csv" --markdown docs/how-it-works/benchmarks.md \
  --note "The default planner and three baselines, one run at a time, on generated scenes that none was tuned on. \
docs/benchmarks/reproduce.sh writes this page, and docs/reference/harness.md describes the planners. Machine: $machine."
