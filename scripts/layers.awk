# SPDX-License-Identifier: GPL-2.0
# Prints each include that points upwards, among files under the folder "root". The variable
# "layers" names the layers from the lowest up: each is a folder, or files joined by "+".
# With "from_root" set, includes name their files from that folder, not from their own.

function rank_of(path) {
	sub(/[\/.].*/, "", path)
	return path in rank ? rank[path] : 0
}

BEGIN {
	for (n = split(layers, layer, " "); n; n--) {
		for (i = split(layer[n], names, "+"); i; i--)
			rank[names[i]] = n
	}
}

FNR == 1 {
	file = substr(FILENAME, length(root) + 2)
	if (!rank_of(file))
		print FILENAME ": it belongs to no layer"
}

/^#include "/ {
	header = from_root ? "" : file
	sub(/[^\/]*$/, substr($2, 2, length($2) - 2), header)
	while (sub(/[^\/.]+\/\.\.\//, "", header))
		continue
	if (rank_of(header) > rank_of(file))
		print FILENAME ":" FNR ": " $2 " is in a higher layer"
}
