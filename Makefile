# SPDX-License-Identifier: GPL-2.0

KERNELDIR ?= /lib/modules/$(shell uname -r)/build
KDIR ?= $(KERNELDIR)
PREFIX ?= /usr/local
INSTALL_MOD_PATH ?= $(DESTDIR)

kbuild = $(MAKE) -C $(KDIR) M=$(CURDIR)
release = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)
tools = $(MAKE) -C tools/pebs PREFIX='$(PREFIX)' DESTDIR='$(DESTDIR)'

# The demo reads CMD from its environment, exactly as it was typed.
override CMD := $(value CMD)
export CMD

modules: ## Build pebs.ko for the running kernel, or for KDIR
	$(kbuild) modules

install: modules_install ## Install the module, without loading it
modules_install: modules
	$(kbuild) INSTALL_MOD_PATH='$(INSTALL_MOD_PATH)' INSTALL_MOD_DIR=updates \
		$(if $(wildcard $(KDIR)/certs/signing_key.pem),,CONFIG_MODULE_SIG_ALL=) modules_install
	$(if $(INSTALL_MOD_PATH),,depmod $(release))

uninstall: ## Remove the installed module
	rm -f '$(INSTALL_MOD_PATH)/lib/modules/$(release)/updates/'pebs.ko*
	$(if $(INSTALL_MOD_PATH),,depmod $(release))

tools: ## Build the pebs command into build/bin
	$(tools)

install-tools: ## Install the command under DESTDIR and PREFIX
	$(tools) install

uninstall-tools: ## Remove the command
	$(tools) uninstall

deb: ## Build the Debian packages
	scripts/build-deb

demo: ## Record a program, or CMD, on an emulated Diamond Rapids
	@scripts/demo

check: ## Run the linters, KUnit and the quick tests of every area in the lab
	@scripts/check --tier quick

check-all: ## Run every test, on every kernel and CPU of the lab
	@scripts/check

kunit: ## Run the KUnit suites under UML and QEMU
	@scripts/kunit

lint: ## Run the linters
	@scripts/lint

bench: ## Measure the module against the built-in driver
	@scripts/bench

soak: ## Fuzz the module for 20 minutes or more
	@scripts/soak

docs: ## Build the manual into build/html
	@scripts/lab-build tools
	scripts/lab-exec sphinx-build -q -W -C -D project=pebs -D version=$(file <VERSION) \
		Documentation build/html

clean: ## Remove what was built, but not the lab
	rm -rf build
	$(if $(wildcard $(KDIR)),$(kbuild) clean)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 18

.PHONY: modules install modules_install uninstall tools install-tools uninstall-tools deb demo \
	check check-all kunit lint bench soak docs clean help
