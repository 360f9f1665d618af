#!/usr/bin/env bash
# Keeps one comment for $FOLDER on the pull request $NUMBER, with what diff.sh wrote.
set -euo pipefail

# The mark tells this comment from others of the same account.
MARK="<!-- purser diff $(printf %s "$FOLDER" | shasum -a 256 | cut -c1-12) -->"
export MARK
body=$RUNNER_TEMP/purser-comment.md
{ echo "$MARK"; cat "$RUNNER_TEMP/purser-diff.md"; } >"$body"

issues=repos/$GITHUB_REPOSITORY/issues
earlier=$(gh api --paginate "$issues/$NUMBER/comments" --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.MARK))) | .id' | tail -n 1)
if [ -n "$earlier" ]; then
  gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$body"
else
  gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$body"
fi
