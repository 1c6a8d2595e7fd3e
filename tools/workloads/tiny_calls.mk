# SPDX-License-Identifier: GPL-2.0
# Without frame pointers and at fixed addresses. The selftests also want it as a 32-bit program.
32-bit: $(bin)/tiny_calls32
.PHONY: 32-bit

$(bin)/tiny_calls $(bin)/tiny_calls32: flags += -O2 -fomit-frame-pointer -fno-pie -no-pie

$(bin)/tiny_calls32: tiny_calls.c tiny_calls.mk
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(flags) -m32 $(LDFLAGS) -o $@ $<
