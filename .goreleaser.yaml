version: 2
project_name: purser

before:
  hooks:
    - release/extras.sh bin/extras

builds:
  - main: ./cmd/purser
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/purser-dev/purser/internal/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - name_template: "purser_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - "*.md"
      - docs/*
      - {src: bin/extras/THIRD_PARTY_NOTICES, dst: THIRD_PARTY_NOTICES}
      - {src: bin/extras/purser.1.gz, dst: man/purser.1.gz}
      - {src: bin/extras/completions/*, dst: completions}

nfpms:
  - formats: [deb, rpm]
    maintainer: The purser maintainers
    homepage: https://github.com/purser-dev/purser
    description: Configuration compiler that replaces Kapitan with one binary
    license: Apache-2.0
    section: devel
    suggests: [git]
    contents:
      - {src: bin/extras/purser.1.gz, dst: /usr/share/man/man1/purser.1.gz}
      - {src: bin/extras/completions/purser.bash, dst: /usr/share/bash-completion/completions/purser}
      - {src: bin/extras/completions/purser.fish, dst: /usr/share/fish/vendor_completions.d/purser.fish}
      - {src: bin/extras/completions/purser.zsh, dst: /usr/share/zsh/vendor-completions/_purser, packager: deb}
      - {src: bin/extras/completions/purser.zsh, dst: /usr/share/zsh/site-functions/_purser, packager: rpm}
      - {src: bin/extras/THIRD_PARTY_NOTICES, dst: /usr/share/doc/purser/THIRD_PARTY_NOTICES}
      - {src: LICENSE, dst: /usr/share/doc/purser/LICENSE}
      - {src: "*.md", dst: /usr/share/doc/purser/}
      - {src: docs/, dst: /usr/share/doc/purser/docs}

checksum:
  name_template: SHA256SUMS

# CHANGELOG.md is written by hand, and has the upgrade steps.
changelog:
  disable: true

release:
  github: {owner: purser-dev, name: purser}
  footer: "See the [changelog](https://github.com/purser-dev/purser/blob/{{ .Tag }}/CHANGELOG.md) before you upgrade."
