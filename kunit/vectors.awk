# SPDX-License-Identifier: GPL-2.0
# Turns each NAME.tsv, less its heading, into the C array NAME_vectors.
FNR == 1 {
	name = FILENAME
	gsub(/.*\/|\.tsv$/, "", name)
	gsub(/-/, "_", name)
	printf "%sstatic const struct vector %s_vectors[] = {\n", (NR > 1 ? "};\n" : ""), name
	next
}
{
	gsub(/\t/, ", ")
	print "\t{ " $0 " },"
}
END { print "};" }
