/* SPDX-License-Identifier: GPL-2.0 */
/* The whole library of the selftests. A helper that cannot do its job fails the case. */
#ifndef SELFTEST_H
#define SELFTEST_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../model/control.h"
#include "event.h"
#include "host.h"
#include "ktap.h"
#include "pmu.h"
#include "ring.h"
#include "work.h"

#endif
