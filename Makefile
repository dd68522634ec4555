SCENARIO ?= statement/mainnet
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

.PHONY: run test lint race portable check baselines fuzz build install bench bench-shapes pgo live dist

run:
	go run ./cmd/hearsay run $(SCENARIO)

test:
	go test ./...

lint:
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	go test ./cmd/hearsay -run Layout

race:
	go test -race -short ./sim ./sim/engine ./sim/link ./sim/explain ./sim/models/... ./sim/live ./protocol/tcphost

portable:
	.ci/portable

FUZZTIME ?= 10m

# Fuzzes every parser, one after another.
fuzz:
	@git grep -o '^func Fuzz[A-Za-z]*' | while IFS=': ' read -r file _ name; do \
		go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit; \
	done

build:
	go build -o bin/hearsay ./cmd/hearsay

install:
	go install ./cmd/hearsay

# Needs g++, and Debian's libns3-dev and libgsl-dev. BENCH picks rows by regular expression.
bench: build
	go run ./sim/bench -only '$(BENCH)'

# Records the profile that guides the compiler. The second step takes local paths out of it.
pgo:
	mkdir -p bin
	go test -trimpath ./sim/bench -run '^$$' -bench Run -benchtime 3s -cpu 1 -o bin/bench.test -cpuprofile bin/cpu.prof
	go tool pprof -proto -symbolize=none -output cmd/hearsay/default.pgo bin/bench.test bin/cpu.prof

bench-shapes: build
	go run ./sim/bench -shapes -rounds 2

# Takes about a minute, and needs a quiet machine.
live: build
	@status=0; for protocol in statement txsub specmsg; do \
		bin/hearsay live $$protocol/live --tolerance 10% || status=1; echo; \
	done; exit $$status

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

dist:
	go run ./cmd/dist -version '$(VERSION)' $(PLATFORMS)

BUNDLED = $$(bin/hearsay scenarios | grep -o '^[a-z]*/[a-z-]*')

# Fails if a bundled scenario has got worse. After a change that is meant, make baselines.
check: build
	bin/hearsay check $(BUNDLED) --baseline .ci/baselines --seeds 3

baselines: build
	bin/hearsay check $(BUNDLED) --baseline .ci/baselines --seeds 3 --update
