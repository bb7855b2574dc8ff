// SPDX-License-Identifier: GPL-2.0
/* Exports what the drivers use of the crate and the helpers. Kbuild generates the list. */

#include <linux/export.h>

#include "exports_generated.h"
