#!/usr/bin/env bash
# Puts the release $VERSION, or the latest, on the job's PATH.
set -euo pipefail

case $RUNNER_OS/$RUNNER_ARCH in
  Linux/X64) platform=linux_amd64 ;;
  Linux/ARM64) platform=linux_arm64 ;;
  macOS/X64) platform=darwin_amd64 ;;
  macOS/ARM64) platform=darwin_arm64 ;;
  *)
    echo "this action runs on Linux and macOS, not on $RUNNER_OS/$RUNNER_ARCH" >&2
    exit 1
    ;;
esac

cd "$(mktemp -d "$RUNNER_TEMP/purser.XXXXXX")"
gh release download --repo purser-dev/purser --pattern "purser_*_$platform.tar.gz" --pattern SHA256SUMS -- ${VERSION:+"$VERSION"}
grep "_$platform\.tar\.gz\$" SHA256SUMS | shasum -a 256 --check
mkdir bin
tar -xzf purser_*.tar.gz -C bin purser
echo "$PWD/bin" >>"$GITHUB_PATH"
