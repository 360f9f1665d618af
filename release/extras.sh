#!/usr/bin/env bash
# Writes what a release holds beside the binary into the folder $1: completions, the man page and third-party notices.
set -euo pipefail
cd "$(dirname "$0")/.."
out=${1:?name the output folder}
mkdir -p "$out/completions"

CGO_ENABLED=0 go build -trimpath -o "$out/purser" ./cmd/purser
for shell in bash zsh fish; do
  "$out/purser" completion "$shell" >"$out/completions/purser.$shell"
done
"$out/purser" man | gzip -9n >"$out/purser.1.gz"
rm "$out/purser"

linked_modules() {
  for os in linux darwin windows; do
    GOOS=$os CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/purser
  done | sort -u
}

notice() {
  local name=$1 dir=$2 files
  files=$(find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort)
  if [ -z "$files" ]; then
    echo "$name has no licence file in $dir" >&2
    return 1
  fi
  printf '\n======== %s ========\n\n' "$name"
  while IFS= read -r file; do cat "$file"; done <<<"$files"
}

{
  echo "purser contains the Go modules below, unchanged. \`go mod download MODULE@VERSION\` gets the source of each."
  notice "Go's standard library" "$(go env GOROOT)"
  linked_modules | while read -r module dir; do notice "$module" "$dir"; done
  for module in k8s.io/{api,apimachinery,apiextensions-apiserver,kube-aggregator}; do
    go -C examples/kubecheck mod download "$module"
    notice "Schemas generated from $module, copyright The Kubernetes Authors" "$(go -C examples/kubecheck list -m -f '{{.Dir}}' "$module")"
  done
} >"$out/THIRD_PARTY_NOTICES"
