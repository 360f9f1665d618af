#!/usr/bin/env bash
# Writes the diff against the commit $BASE to the job's summary, and to a file for comment.sh.
set -euo pipefail

git cat-file -e "$BASE^{commit}" 2>/dev/null || git fetch --quiet --depth=1 origin "$BASE"

status=0
purser diff --format markdown -- "$BASE" >"$RUNNER_TEMP/purser-diff.md" || status=$?
[ "$status" -le 1 ] || exit "$status" # 1 only says that something differs
cat "$RUNNER_TEMP/purser-diff.md" >>"$GITHUB_STEP_SUMMARY"
