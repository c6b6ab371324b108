# The fuzzers: each harness, and the files of the VM that it is linked with. See harness.h.
FUZZERS := class_file options suppressions attach
FUZZ := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -gline-tables-only $(SANITIZE) -fsanitize=fuzzer \
	$(foreach name,fopen open rename exit,-D$(name)=fuzz_$(name))
fuzzed = $(patsubst %,$(FUZZ)/%.o,$(wildcard $(1:%=src/%.c)))

$(FUZZ)/class_file: $(call fuzzed,classfile/* link/verify link/verify_code link/verify_frames link/verify_types \
	interp/code interp/decode interp/flow interp/ref_map interp/translate)
$(FUZZ)/options: $(call fuzzed,api/arguments classfile/compile_commands check/report check/suppress \
	explore/search link/assertions)
$(FUZZ)/attach: $(call fuzzed,tools/commands tools/heap_commands tools/thread_commands tools/vm_commands \
	tools/management_agent classfile/symbol)

$(FUZZERS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/tests/fuzz/%.c.o $(FUZZ)/tests/fuzz/harness.c.o $(call fuzzed,base/*)
	$(call step,LINK,$@) clang $(FUZZ_CFLAGS) -no-pie -Wl,--unresolved-symbols=ignore-all -o $@ $^

$(FUZZ)/%.o: % tests/fuzz/rules.mk build/jdk.id
	@mkdir -p $(@D)
	$(call step,CC,$<) clang $(LANGUAGE) $(FUZZ_CFLAGS) -fno-pie $(WERROR) -MMD -MP -c $< -o $@

-include $(wildcard $(FUZZ)/*/*/*.d)

fuzz:
	@scripts/require.sh libfuzzer
	@$(MAKE) $(IN_PARALLEL) $(FUZZERS:%=$(FUZZ)/%)
	@tests/fuzz/run $(FUZZ) '$(FUZZ_SECONDS)' $(FUZZERS)
