# make [JDK=DIR]   the home build/weft, usable as JAVA_HOME
# make debug       the same with assertions and verifiers, in build/debug/weft
# make objects     compile without linking
# make test        every test in every mode; narrow it with TESTS='heap/*' MODES=default,gc
# make jdks        the tests on the oldest and the newest JDK 25 to be had, or on JDKS, with the same libjvm.so
# make sanitize    the tests under AddressSanitizer and UBSan, on build/sanitize/weft; also takes TESTS
# make fuzz        a short run of each fuzzer; or FUZZERS=class_file FUZZ_SECONDS=1200
# make lint        formatters and static checks
# make bench       Weft against HotSpot, into docs/performance.md; or only show ROWS='compute/*'
# make install     PREFIX/bin/weft, its manual page and a home with its own copy of the JDK; also uninstall
# make dist        that home as build/weft-VERSION.tar.gz
#
# Every path here is relative, and the JDK is reached through the link build/jdk, so that neither the
# checkout nor the JDK minds spaces in its name.
MAKEFLAGS += --no-builtin-rules --no-print-directory
export JDK

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
DEBUG_CFLAGS ?= -O1 -g -DWEFT_DEBUG
SANITIZE := -DWEFT_DEBUG -DWEFT_SANITIZE -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_CFLAGS ?= -O1 -g1 $(SANITIZE)
# ./weft empties this, so that a newer compiler's warnings do not stop a user.
WERROR ?= -Werror

LANGUAGE := -std=gnu11 -D_GNU_SOURCE -fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno \
	-Isrc -isystem build/jdk/include -isystem build/jdk/include/linux -Wall -Wextra -Wno-unused-parameter
# Frame pointers let perf follow a stack through the VM.
CODE := -fPIC -fvisibility=hidden -fno-plt -fno-omit-frame-pointer -momit-leaf-frame-pointer

# Each shared library and relocation adds to every start, so libffi is linked in where the system allows.
LIBFFI = $(or $(wildcard $(shell $(CC) -print-file-name=libffi_pic.a)),-lffi)
RELR := -Wl,-z,pack-relative-relocs
PACK_RELOCATIONS = $(if $(shell $(CC) -shared $(RELR) -o /dev/null -x c /dev/null 2>&1),,$(RELR))
LINK = -shared -Wl,-soname,libjvm.so,--version-script=src/api/exports.map,--no-undefined,-Bsymbolic,-O1 \
	-Wl,--as-needed,--build-id,--hash-style=gnu,-z,now,-z,noexecstack,-z,nodelete -static-libgcc $(PACK_RELOCATIONS) $(LDFLAGS)
LIBRARIES = $(LIBFFI) -lm -ldl -pthread

SOURCES := $(sort $(shell find src -name '*.c' -o -name '*.S'))
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),)
SOURCES := $(filter-out src/interp/no_jit.c,$(SOURCES))
%/check/quick.c.o: LANGUAGE += -mgeneral-regs-only
else
SOURCES := $(filter-out src/jit/%,$(SOURCES))
endif
JAVA_SOURCES := $(sort $(shell find src -name '*.java'))
objects_in = $(SOURCES:src/%=$(BUILD)/$1/%.o) $(BUILD)/$1/embedded.o

# Rewrites the target only if it does not hold this text, so that what depends on it is left alone.
record = @mkdir -p $(@D); echo '$1' | cmp -s - $@ || echo '$1' >$@
# Shows the whole command under V=1, and otherwise one short line.
step = $(if $(V),,@printf '  %-6s %s\n' $1 $2;)
IN_PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all debug objects test jdks sanitize fuzz lint bench install uninstall dist clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/weft/lib/server/startup.image
	@touch $(BUILD)/up-to-date
debug: $(BUILD)/debug/weft/lib/server/startup.image
objects: $(call objects_in,release)

test:
	@scripts/require.sh python spin
	@$(MAKE) $(IN_PARALLEL) all debug
	@python3 tests/run.py $(if $(MODES),--modes $(MODES)) $(foreach pattern,$(TESTS),'$(pattern)')

jdks:
	@scripts/require.sh python spin
	@$(MAKE) $(IN_PARALLEL) all
	@scripts/test-jdks.sh $(JDKS)

sanitize:
	@scripts/require.sh python patchelf
	@$(MAKE) $(IN_PARALLEL) $(BUILD)/sanitize/weft/lib/server/startup.image
	@python3 tests/run.py --modes sanitize $(foreach pattern,$(TESTS),'$(pattern)')

include tests/fuzz/rules.mk

lint: build/jdk.id
	@scripts/lint.sh $(LANGUAGE)

bench:
	@scripts/require.sh python time
	@$(MAKE) $(IN_PARALLEL) all
	@python3 bench/compare.py $(if $(ENGINES),--engines '$(ENGINES:~/%=$(HOME)/%)') $(foreach pattern,$(ROWS),'$(pattern)') | tee $(BUILD)/bench.txt
	@! grep -q FAILED $(BUILD)/bench.txt && [ -s $(BUILD)/bench.txt ]
	$(if $(ROWS),,@python3 bench/report.py $(BUILD)/bench.txt)

install uninstall: export ROOT = $(DESTDIR)$(PREFIX:~/%=$(HOME)/%)
install: all
	mkdir -p "$$ROOT/bin" "$$ROOT/share/man/man1"
	scripts/copy-home.sh $(BUILD)/weft "$$ROOT/lib/weft"
	ln -sf ../lib/weft/bin/java "$$ROOT/bin/weft"
	cp docs/weft.1 "$$ROOT/share/man/man1/"

uninstall:
	rm -rf "$$ROOT/bin/weft" "$$ROOT/lib/weft" "$$ROOT/share/man/man1/weft.1"

dist: all
	scripts/copy-home.sh $(BUILD)/weft $(BUILD)/dist/weft-$(VERSION)
	tar -C $(BUILD)/dist --owner=0 --group=0 -czf $(BUILD)/weft-$(VERSION).tar.gz weft-$(VERSION)
	rm -r $(BUILD)/dist

clean:
	rm -rf $(filter-out build/jdk build/tools,$(wildcard build/*))

build/toolchain:
	@scripts/require.sh compiler libffi
	@mkdir -p build && touch $@

build/jdk.id: FORCE | build/toolchain
	@scripts/choose-jdk.sh

$(BUILD)/sources: FORCE
	$(call record,$(SOURCES))
$(BUILD)/java-sources: FORCE
	$(call record,$(JAVA_SOURCES))

$(BUILD)/embedded.c: $(JAVA_SOURCES) $(BUILD)/java-sources scripts/embed-classes.sh build/jdk.id
	$(call step,JAVAC,src/java) scripts/embed-classes.sh $(BUILD)/classes $(JAVA_SOURCES) >$@

# A flavour of the library: its name, the variable with its flags, and its home.
define FLAVOUR
$(BUILD)/$1/flags: FORCE
	$$(call record,$(CC) $(LANGUAGE) $(CODE) $($2))

$(BUILD)/$1/%.o: src/% $(BUILD)/$1/flags build/jdk.id
	@mkdir -p $$(@D)
	$$(call step,CC,$$<) $(CC) $(LANGUAGE) $(CODE) $($2) $(WERROR) -MMD -MP -c $$< -o $$@

$(BUILD)/$1/tools/timeline.c.o: src/tools/timeline.html
$(BUILD)/$1/tools/profile_output.c.o: src/tools/profile.html
$(BUILD)/$1/base/hotspot_options.c.o: src/base/hotspot_options.txt
$(BUILD)/$1/link/reviewed.c.o: src/jdk/reviewed.txt

$(BUILD)/$1/embedded.o: $(BUILD)/embedded.c $(BUILD)/$1/flags src/link/embedded.h
	@$(CC) $(LANGUAGE) $(CODE) $($2) -c $$< -o $$@

$3/lib/server/libjvm.so: $(call objects_in,$1) $(BUILD)/sources src/api/exports.map $3/bin/java
	$$(call step,LINK,$$@) $(CC) $($2) $$(LINK) -o $$@ $$(filter %.o,$$^) $$(LIBRARIES)

# The record holds only names, so it outlasts changes to the VM.
$3/lib/server/startup.record: $(wildcard training/*) scripts/train.sh $3/bin/java | $3/lib/server/libjvm.so
	$$(call step,TRAIN,$$@) scripts/train.sh $3 >$$@

$3/lib/server/startup.image: $3/lib/server/libjvm.so $3/lib/server/startup.record
	$$(call step,DUMP,$$@) env -i $3/bin/java -Xshare:dump

$3/bin/java: build/jdk.id scripts/assemble-home.sh
	$$(call step,HOME,$3) scripts/assemble-home.sh $3
	$(if $(findstring WEFT_SANITIZE,$($2)),@CC='$(CC)' scripts/sanitize-home.sh $3)

-include $(SOURCES:src/%=$(BUILD)/$1/%.d)
endef

$(eval $(call FLAVOUR,release,CFLAGS,$(BUILD)/weft))
$(eval $(call FLAVOUR,debug,DEBUG_CFLAGS,$(BUILD)/debug/weft))
$(eval $(call FLAVOUR,sanitize,SANITIZE_CFLAGS,$(BUILD)/sanitize/weft))
