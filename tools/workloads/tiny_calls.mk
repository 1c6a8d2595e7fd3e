# SPDX-License-Identifier: GPL-2.0
# Without frame pointers, at fixed addresses, and also as a 32-bit program.
all: $(bin)/tiny_calls32

$(bin)/tiny_calls $(bin)/tiny_calls32: flags += -O2 -fomit-frame-pointer -fno-pie -no-pie

$(bin)/tiny_calls32: tiny_calls.c tiny_calls.mk
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(flags) -m32 $(LDFLAGS) -o $@ $<
