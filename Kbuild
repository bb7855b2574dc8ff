# SPDX-License-Identifier: GPL-2.0
#
# In a kernel tree, drivers/perf/Makefile includes this file.

ifdef KBUILD_EXTMOD
include $(src)/scripts/options.kbuild
uncore-dir := drivers/perf/
uncore-kunit := kunit/arm_uncore_kunit.o
else
uncore-dir :=
uncore-kunit := arm_uncore_kunit/arm_uncore_kunit.o
endif

uncore-lib := $(uncore-dir)arm_uncore

obj-$(CONFIG_ARM_UNCORE) += $(uncore-lib).o
$(uncore-lib)-y := $(uncore-lib)/arm_uncore.o
$(uncore-lib)-y += $(addprefix $(uncore-lib)/abstractions/, helpers.o exports.o)

uncore-users-$(CONFIG_ARM_SCU_PMU) += $(uncore-dir)arm_scu_pmu/arm_scu_pmu.o
uncore-users-$(CONFIG_ARM_L2C_PMU) += $(uncore-dir)arm_l2c_pmu/arm_l2c_pmu.o
uncore-users-$(CONFIG_ARM_CCI_UNCORE_PMU) += $(uncore-dir)arm_cci_pmu/arm_cci_pmu.o
uncore-users-$(CONFIG_ARM_UNCORE_KUNIT_TEST) += $(uncore-kunit)

obj-y += $(uncore-users-y)
obj-m += $(uncore-users-m)

# Kbuild knows of no dependency between crates, so the rest is done by hand.
uncore-out := $(obj)/$(uncore-lib)
uncore-users := $(uncore-users-y) $(uncore-users-m)

RUSTFLAGS_$(uncore-lib)/arm_uncore.o := --emit=metadata=$(uncore-out)/libarm_uncore.rmeta
# At -Os rustc would export instances of generics, whose names are too long for modpost.
RUSTFLAGS_$(uncore-lib)/arm_uncore.o += -Zshare-generics=n
# Most of the library runs once, at probe. Its hot paths are marked for inlining.
RUSTFLAGS_$(uncore-lib)/arm_uncore.o += -Cllvm-args=--inline-threshold=50
$(foreach user, $(uncore-users), $(eval RUSTFLAGS_$(user) := -L $(uncore-out) --extern arm_uncore))
RUSTFLAGS_$(uncore-kunit) += $(if $(KBUILD_EXTMOD),--cfg arm_uncore_external)
$(addprefix $(obj)/, $(uncore-users)): $(uncore-out)/arm_uncore.o

export ARM_UNCORE_BINDINGS := $(abspath $(uncore-out)/abstractions/bindings_generated.rs)

targets += $(addprefix $(uncore-lib)/abstractions/, bindings_generated.rs exports_generated.h)
clean-files += $(uncore-lib)/libarm_uncore.rmeta

# Bindings. These types are taken from kernel::bindings; see abstractions/bindings.rs.
uncore-imported := device|device_node|module|resource|attribute|attribute_group|cpumask
uncore-imported := $(uncore-imported)|list_head|hlist_node|hrtimer|irq_work|notifier_block
uncore-imported := $(uncore-imported)|raw_spinlock|spinlock|mutex|work_struct|of_phandle_args
uncore-imported := $(uncore-imported)|task_struct|mm_struct|vm_area_struct|file|fasync_struct
uncore-imported := $(uncore-imported)|pid_namespace|cgroup|cgroup_subsys_state|pt_regs|lockdep_map

# Only the flags that shape a structure, since libclang rejects many of GCC's.
uncore-bindgen-c-flags = -Wp,-MMD,$(depfile) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
	-include $(srctree)/include/linux/compiler_types.h -D__BINDGEN__ -w \
	--target=$(if $(CONFIG_ARM64),aarch64-linux-gnu,arm-linux-gnueabi) \
	$(filter -D% -U% -O% -std=% -fms-% -funsigned-char -fshort-wchar -m%-endian -mabi=aapcs%, \
		$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS))

quiet_cmd_uncore_bindgen = BINDGEN $@
      cmd_uncore_bindgen = mkdir -p $(@D); $(BINDGEN) $< -o $@ --rust-target 1.85 --use-core \
	--ctypes-prefix kernel::ffi --no-doc-comments --no-derive-debug \
	--allowlist-function 'arm_uncore_.*|perf_pmu_((un)?register|migrate_context)|perf_allow_cpu' \
	--allowlist-function 'perf_event_(create_kernel_counter|release_kernel|enable|update_userpage)' \
	--allowlist-function 'of_irq_(parse_one|find_parent)|of_(address|range)_to_resource' \
	--allowlist-var 'ARM_UNCORE_EV_.*|PERF_(PMU_CAP|EF|ATTACH)_.*' \
	--allowlist-type 'cpu_pm_event|perf_event_task_context' \
	--blocklist-type '$(uncore-imported)' --opaque-type '$(uncore-imported)' \
	-- $(uncore-bindgen-c-flags)

$(uncore-out)/abstractions/bindings_generated.rs: $(src)/$(uncore-lib)/abstractions/helpers.h FORCE
	$(call if_changed_dep,uncore_bindgen)

$(uncore-out)/arm_uncore.o: $(uncore-out)/abstractions/bindings_generated.rs

# Exports: the symbols that the library defines and its modules need. It defines others that
# must not be exported, such as those of .modinfo, a section that is never loaded.
uncore-exporters := $(uncore-out)/arm_uncore.o $(uncore-out)/abstractions/helpers.o
uncore-modules := $(addprefix $(obj)/, $(uncore-users-m))

quiet_cmd_uncore_exports = EXPORTS $@
      cmd_uncore_exports = { $(NM) -P --defined-only --extern-only $(uncore-exporters) | cut -d " " -f 1; \
	$(if $(uncore-modules),$(NM) -P -u $(uncore-modules) | cut -d " " -f 1 | sort -u;) } | \
	sort | uniq -d | sed -n 's/^\w\+$$/extern char &[]; EXPORT_SYMBOL_GPL(&);/p' > $@

$(uncore-out)/abstractions/exports_generated.h: $(uncore-exporters) $(uncore-modules) FORCE
	$(call if_changed,uncore_exports)

$(uncore-out)/abstractions/exports.o: $(uncore-out)/abstractions/exports_generated.h
CFLAGS_$(uncore-lib)/abstractions/exports.o := -I $(uncore-out)/abstractions

# exports.c knows the symbols only by name. Their versions come from the debug information.
ifdef CONFIG_MODVERSIONS
$(uncore-out)/abstractions/exports.o: private cmd_gensymtypes_c = $(call getexportsymbols,\1) | \
	$(objtree)/scripts/gendwarfksyms/gendwarfksyms $(uncore-exporters)
endif
