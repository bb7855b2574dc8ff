# SPDX-License-Identifier: GPL-2.0
#
# Stops if a kernel's configuration rules out the drivers, with each cause and its cure.

uncore-causes :=

ifeq ($(CONFIG_ARM)$(CONFIG_ARM64),)
$(error arm-uncore needs a kernel for ARCH=arm or ARCH=arm64)
endif

# Kconfig drops RUST in silence for each of these. See init/Kconfig and arch/arm*/Kconfig.
ifndef CONFIG_RUST

ifndef CONFIG_RUST_IS_AVAILABLE
uncore-causes += Kconfig found no fit Rust toolchain ("make rustavailable" in the kernel says why).
endif
ifdef CONFIG_CPU_BIG_ENDIAN
uncore-causes += Rust needs a little-endian kernel: turn off CONFIG_CPU_BIG_ENDIAN.
endif
ifeq ($(CONFIG_ARM)$(if $(CONFIG_CPU_32v7),7),y)
uncore-causes += Rust needs ARMv7 in the configuration: set CONFIG_ARCH_MULTI_V7=y.
endif
ifeq ($(CONFIG_MODVERSIONS)$(CONFIG_GENDWARFKSYMS),y)
uncore-causes += CONFIG_MODVERSIONS rules out Rust: turn it off, or turn on debug information \
	and CONFIG_GENDWARFKSYMS.
endif
ifdef CONFIG_RANDSTRUCT
uncore-causes += CONFIG_RANDSTRUCT rules out Rust: set CONFIG_RANDSTRUCT_NONE=y.
endif

ifdef CONFIG_DEBUG_INFO_BTF
ifdef CONFIG_LTO
uncore-causes += CONFIG_DEBUG_INFO_BTF with CONFIG_LTO rules out Rust: set CONFIG_LTO_NONE=y, \
	or turn off BTF.
endif
ifndef CONFIG_PAHOLE_HAS_LANG_EXCLUDE
uncore-causes += CONFIG_DEBUG_INFO_BTF with this pahole rules out Rust: use pahole 1.24 or later.
endif
endif

ifeq ($(CONFIG_CFI)$(CONFIG_HAVE_CFI_ICALL_NORMALIZE_INTEGERS_RUSTC),y)
uncore-causes += CONFIG_CFI with these compilers rules out Rust: use later ones, or turn it off.
endif

ifdef CONFIG_KASAN
ifdef CONFIG_ARM
uncore-causes += CONFIG_KASAN rules out Rust on 32-bit Arm: turn it off.
else ifndef CONFIG_CC_IS_CLANG
uncore-causes += CONFIG_KASAN with GCC rules out Rust: build with LLVM=1, or turn it off.
else ifdef CONFIG_KASAN_SW_TAGS
uncore-causes += CONFIG_KASAN_SW_TAGS needs Rust 1.96 or later: use that, or CONFIG_KASAN_GENERIC.
endif
endif

endif # !CONFIG_RUST

ifdef CONFIG_THUMB2_KERNEL
uncore-causes += A Thumb-2 kernel cannot load Rust modules: turn off CONFIG_THUMB2_KERNEL.
endif
ifdef CONFIG_CPU_V6
uncore-causes += Rust does not link with CONFIG_CPU_V6: turn off CONFIG_ARCH_MULTI_V6, \
	or set CONFIG_SMP=y.
endif

uncore-missing := $(strip $(foreach option, RUST PERF_EVENTS OF $(if $(KBUILD_EXTMOD),MODULES), \
	$(if $(CONFIG_$(option)),,CONFIG_$(option)=y)))

ifneq ($(uncore-missing),)
$(error arm-uncore needs a kernel with $(strip $(uncore-missing). $(uncore-causes)))
else ifneq ($(uncore-causes),)
$(error arm-uncore: $(strip $(uncore-causes)))
endif
