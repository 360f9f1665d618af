# Copy to .github/workflows/deploy.yml. The runner needs purser and kubectl on its PATH.
name: deploy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # compiled/ is committed with its env refs left as tags, so reviewers see what a change does.
  drift:
    if: github.event_name == 'pull_request'
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: purser compile --check --no-reveal-env

  plan:
    if: github.event_name == 'push'
    runs-on: self-hosted
    outputs:
      targets: ${{ steps.changes.outputs.targets }}
      removed: ${{ steps.changes.outputs.removed }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - id: changes
        env:
          BASE: ${{ github.event.before }}
        shell: bash
        run: |
          # Without a base, as on the first push, every target has changed.
          if git cat-file -e "$BASE^{commit}" 2>/dev/null; then
            targets=$(purser targets --json --changed-since "$BASE")
            removed=$(purser targets --json --changed-since "$BASE" --removed)
          else
            targets=$(purser targets --json)
            removed='[]'
          fi
          printf 'targets=%s\nremoved=%s\n' "$targets" "$removed" >> "$GITHUB_OUTPUT"

  deploy:
    needs: plan
    if: needs.plan.outputs.targets != '[]'
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.plan.outputs.targets) }}
    environment: ${{ matrix.target }}
    concurrency: deploy-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - env:
          TARGET: ${{ matrix.target }}
          KAPITAN_VAR_image_tag: ${{ vars.IMAGE_TAG }}
          PAYMENT_KEY: ${{ secrets.PAYMENT_KEY }}
        shell: bash
        run: |
          trap 'rm -rf secrets' EXIT
          printf %s "${PAYMENT_KEY:?}" | purser refs --write file:payment_key -f -
          purser compile -t "$TARGET" --strict-env
          purser refs --reveal --apply-order -f "compiled/$TARGET/manifests" | kubectl apply -f -

  # Give the environment "teardown" required reviewers: a renamed target is removed too, and its objects live on.
  approve-teardown:
    needs: plan
    if: needs.plan.outputs.removed != '[]'
    runs-on: self-hosted
    environment: teardown
    steps:
      # An environment without reviewers lets every job through, so this one must also say that it has them.
      - env:
          REVIEWED: ${{ vars.TEARDOWN_IS_REVIEWED }}
        run: test "$REVIEWED" = true

  teardown:
    needs: [plan, approve-teardown]
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.plan.outputs.removed) }}
    environment: ${{ matrix.target }}
    concurrency: deploy-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.before }}
      - env:
          TARGET: ${{ matrix.target }}
        shell: bash
        run: |
          purser compile -t "$TARGET" --no-reveal-env
          kubectl delete --ignore-not-found -R -f "compiled/$TARGET/manifests"
