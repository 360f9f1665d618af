VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X github.com/purser-dev/purser/internal/cli.version=$(VERSION)'
FUZZTIME ?= 1m
# A shared cache holds the paths of other checkouts, and reports false findings once one of them is gone.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache

.PHONY: build demo test race lint fuzz bench dist clean

build:
	$(BUILD) -o bin/purser ./cmd/purser

# Compiles a copy, since the example generates a password into its refs folder.
demo: build
	rm -rf bin/demo && cp -R examples/shop bin/demo
	cd bin/demo && KAPITAN_VAR_image_tag=1.4.2 ../purser compile
	@cd bin/demo && tail -n +1 compiled/prod/manifests/deployment.yaml compiled/prod/manifests/secret.yaml

test:
	go test -timeout 30m ./...
	go -C examples/kubecheck test ./...

race:
	go test -race -timeout 40m ./...

lint:
	go vet ./...
	golangci-lint run ./...
	cd examples/kubecheck && go vet ./... && golangci-lint run ./...
	actionlint
	shellcheck .ci/run action/*.sh release/*.sh
	ruff check --no-cache .
	cd internal/python/bridge/python && ruff format --no-cache --check . && mypy --cache-dir=/dev/null
	cd internal/inventory/omegaconf/python && ruff format --no-cache --check . && mypy --cache-dir=/dev/null

fuzz:
	@for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package || exit 1; \
		done; \
	done

# Set KAPITAN to the path of a kapitan program to time it too.
bench: build
	go run ./bench -bin bin/purser $(BENCHFLAGS)

# Builds what a tag would release into dist/, and publishes nothing.
dist:
	goreleaser release --snapshot --clean

clean:
	rm -rf bin dist
