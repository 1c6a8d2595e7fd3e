// SPDX-License-Identifier: GPL-2.0
/*
 * The only process under User-mode Linux: loads /test.ko and powers off.
 * It is built on the kernel's nolibc, since glibc would use vector registers
 * that this kernel does not save (see debug-kernel.sh).
 */
int main(void)
{
	int module = open("/test.ko", O_RDONLY);

	my_syscall3(__NR_finit_module, module, "", 0);
	return reboot(LINUX_REBOOT_CMD_POWER_OFF);
}
