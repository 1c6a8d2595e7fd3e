# SPDX-License-Identifier: GPL-2.0
all: $(bin)/reused_block++

$(bin)/reused_block++: reused_block.c
	@mkdir -p $(@D)
	$(CXX) $(CFLAGS) -Wall -Wextra -Werror $(LDFLAGS) -o $@ -x c++ $<
