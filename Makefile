JDK ?= $(JAVA_HOME)
SOURCES := $(shell find src -name '*.c')
CFLAGS := -std=gnu11 -O2 -g -fPIC -fvisibility=hidden -fno-strict-aliasing -fwrapv -D_GNU_SOURCE -Isrc \
	-isystem $(JDK)/include -isystem $(JDK)/include/linux -Wall -Wextra -Werror -Wno-unused-parameter

objects: $(SOURCES:src/%.c=build/release/%.o)

build/release/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -MMD -c $< -o $@

-include $(SOURCES:src/%.c=build/release/%.d)
