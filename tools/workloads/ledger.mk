# SPDX-License-Identifier: GPL-2.0
# Frame pointers for "perf record -g", and one plain load for "perf annotate --data-type".
$(bin)/ledger: flags += -O1 -g -fno-omit-frame-pointer
