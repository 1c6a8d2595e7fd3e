# SPDX-License-Identifier: GPL-2.0
# Turns each NAME.tsv, less its heading, into the C array NAME_vectors. The variable "type" names
# the structure of a row.
FNR == 1 {
	name = FILENAME
	gsub(/.*\/|\.tsv$/, "", name)
	gsub(/-/, "_", name)
	printf "%sstatic const struct %s %s_vectors[] = {\n", (NR > 1 ? "};\n" : ""), type, name
	next
}
{
	gsub(/\t/, ", ")
	print "\t{ " $0 " },"
}
END { print "};" }
