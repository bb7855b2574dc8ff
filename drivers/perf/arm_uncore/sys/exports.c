// SPDX-License-Identifier: GPL-2.0
/* Exports the crate's symbols to the drivers. Kbuild generates the list. */

#include <linux/export.h>

#define EXPORT_RUST(symbol) extern char symbol[]; EXPORT_SYMBOL_GPL(symbol)

#include "exports_generated.h"
