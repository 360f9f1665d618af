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
      targets: ${{ steps.affected.outputs.targets }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - id: affected
        env:
          BASE: ${{ github.event.before }}
        shell: bash
        run: |
          # Without a base, as on the first push, every target is affected.
          if git cat-file -e "$BASE^{commit}" 2>/dev/null; then
            targets=$(git diff -z --name-only --no-renames --no-relative --line-prefix="$(git rev-parse --show-cdup)" \
              "$BASE" HEAD | purser targets --json --affected-by -)
          else
            targets=$(purser targets --json)
          fi
          echo "targets=$targets" >> "$GITHUB_OUTPUT"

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
          purser refs --reveal -f "compiled/$TARGET/manifests" | kubectl apply -f -
