# Everything with RocksDB uses the release profile, because each further profile compiles it again.
CARGO := cargo
RUN := $(CARGO) run --release --locked --quiet --
export PATH := $(PATH):$(HOME)/.cargo/bin

.PHONY: demo build install test test-core lint fuzz tools

demo: build
	$(RUN) run mappings/golf.yaml
	$(RUN) query queries/golf/leaderboard.rq

build: tools
	$(CARGO) build --release --locked

install: tools
	$(CARGO) install --locked --path .

# TESTS passes arguments to the test programs, such as a name or --include-ignored.
test: tools
	$(CARGO) test --release --locked -- $(TESTS)

# The library with no features: extraction, reasoning and learning, with no RocksDB to compile.
test-core:
	$(CARGO) test --locked --no-default-features -- $(TESTS)

lint: tools
	$(CARGO) fmt --check
	$(CARGO) clippy --release --locked --all-targets -- --deny warnings
	$(CARGO) clippy --release --locked --lib --no-default-features --features store -- --deny warnings
	$(CARGO) clippy --locked --all-targets --no-default-features -- --deny warnings
	cd .fuzz && $(CARGO) fmt --check && $(CARGO) clippy --locked -- --deny warnings

# TARGETS names some of the fuzz targets, and FUZZ_SECONDS says how long each runs.
fuzz: tools
	.fuzz/run $(TARGETS)

tools:
	@sh .ci/tools
