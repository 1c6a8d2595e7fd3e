# SPDX-License-Identifier: GPL-2.0
$(bin)/vector_sum: flags += -O2 -march=x86-64-v3
