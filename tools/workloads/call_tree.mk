# SPDX-License-Identifier: GPL-2.0
# Tail calls must be jumps whatever CFLAGS says, and lazy binding would add calls of its own.
$(bin)/call_tree: flags += -O2 -Wl,-z,now
