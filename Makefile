# A thin front for CMake. docs/install.md describes the targets and variables.
BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
SETUP ?= yes
PEERS ?=
BENCH_FLAGS ?=

# CMake runs a build tool of its own, which must not inherit this one's settings.
unexport MAKEFLAGS
set_up = $(if $(filter yes,$(SETUP)),@scripts/set-up $(1))
configure = cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
compile = env -u MAKELEVEL cmake --build $(BUILD) --parallel $(JOBS)
run_tests = ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

.PHONY: all test demo bench docs install dist lint windows macos clang clean
.NOTPARALLEL:

all:
	@scripts/set-up --list library || true
	$(configure)
	$(compile)

test:
	$(call set_up,library demo test)
	$(configure)
	$(compile)
	$(run_tests)

demo:
	$(call set_up,library demo)
	$(configure)
	$(compile)
	$(BUILD)/gridwave-demo $(BUILD)/phantom.png

bench:
	$(call set_up,library bench)
	$(configure)
	$(compile)
	bench/run $(BUILD) $(BUILD)/results $(addprefix --peer ,$(PEERS)) $(BENCH_FLAGS)

docs: export PATH := $(CURDIR)/build/venv/bin:$(PATH)
docs: export NO_MKDOCS_2_WARNING = 1
docs:
	$(call set_up,docs)
	mkdocs build -f scripts/manual/mkdocs.yml -d $(abspath $(BUILD))/site
	@echo "To read and search it at http://localhost:8000: python3 -m http.server -b localhost -d $(BUILD)/site"

install: configure += -DCMAKE_INSTALL_PREFIX=$(PREFIX)
install: all
	cmake --install $(BUILD)

# Binaries for other machines, each then installed and run outside the checkout.
dist:
	$(call set_up,library windows dist)
	cmake -S . -B $(BUILD)/windows --toolchain cmake/cross/windows.cmake
	env -u MAKELEVEL cmake --build $(BUILD)/windows --parallel $(JOBS) --target finufft
	env -u MAKELEVEL scripts/dist $(BUILD) $(JOBS) $(CMAKE_FLAGS)
	tests/dist/check $(BUILD)/dist

lint:
	$(call set_up,library demo test lint)
	$(configure)
	$(compile) --target manual-sources
	scripts/lint $(BUILD) $(JOBS)

# Builds for the CPU with other compilers, each in a folder of its own (docs/platforms.md).
windows: override BUILD := $(BUILD)/windows
windows: export WINEPREFIX = $(abspath $(BUILD))/wine
windows: export WINEDEBUG = -all
windows: export WINEDLLOVERRIDES = mscoree,mshtml,winemenubuilder.exe=
windows:
	$(call set_up,library windows)
	$(configure) --toolchain cmake/cross/windows.cmake
	$(compile)
	@# CTest would wait for Wine's services if a test started them. They end after 10 idle seconds.
	(mkdir -p $$WINEPREFIX; wineserver -p10; wineboot) >$(BUILD)/wine.log 2>&1
	@# The slow tests that are left out take the same paths as others, on other values.
	$(run_tests) -LE gpu -E '^(structure|new_points.sums|random.sums)'

macos: override BUILD := $(BUILD)/macos
macos:
	$(call set_up,library macos)
	$(configure) --toolchain cmake/cross/macos.cmake
	$(compile)

clang: override BUILD := $(BUILD)/clang
clang:
	$(call set_up,library demo test clang)
	$(configure) -DCMAKE_C_COMPILER=clang -DGRIDWAVE_CUDA=OFF -DGRIDWAVE_OCTAVE=OFF
	$(compile)
	$(run_tests) -R '^(accuracy|gradient|kernels|passes|summation)\.cpu$$'

clean:
	rm -rf $(BUILD)
