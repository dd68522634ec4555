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
