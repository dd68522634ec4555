SCENARIO ?= statement/mainnet
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: run test lint build install bench

run:
	go run ./cmd/hearsay run $(SCENARIO)

test:
	go test ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...

build:
	go build -o bin/hearsay ./cmd/hearsay

install:
	go install ./cmd/hearsay

# Needs g++, and Debian's libns3-dev and libgsl-dev. BENCH picks rows by regular expression.
bench: build
	go run ./sim/bench -only '$(BENCH)'

.PHONY: live dist

# Takes about a minute, and needs a quiet machine.
live: build
	@status=0; for protocol in statement txsub specmsg; do \
		bin/hearsay live $$protocol/live --tolerance 10% || status=1; echo; \
	done; exit $$status

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

dist:
	go run ./cmd/dist -version '$(VERSION)' $(PLATFORMS)
