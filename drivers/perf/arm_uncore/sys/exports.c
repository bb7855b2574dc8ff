// SPDX-License-Identifier: GPL-2.0
/* Exports the crate's symbols to the drivers. Kbuild generates the list. */

#include <linux/export.h>

#include "exports_generated.h"
