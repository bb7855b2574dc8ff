/* SPDX-License-Identifier: GPL-2.0 */
/* The input to bindgen: what kernel::bindings lacks. */

#ifndef ARM_UNCORE_HELPERS_H
#define ARM_UNCORE_HELPERS_H

#include <linux/cpu_pm.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/perf_event.h>

/* bindgen cannot evaluate BIT(). */
enum {
	ARM_UNCORE_EV_CAP_SOFTWARE = PERF_EV_CAP_SOFTWARE,
	ARM_UNCORE_EV_CAP_READ_ACTIVE_PKG = PERF_EV_CAP_READ_ACTIVE_PKG,
};

void arm_uncore_raw_spin_lock_init(raw_spinlock_t *lock);
void arm_uncore_raw_spin_lock(raw_spinlock_t *lock);
void arm_uncore_raw_spin_unlock(raw_spinlock_t *lock);
bool *arm_uncore_this_cpu_inside_lock(void);
void arm_uncore_perf_event_add_count(struct perf_event *event, u64 count);
struct perf_event_pmu_context *arm_uncore_pmu_context(struct pmu *pmu, unsigned int cpu);
bool arm_uncore_perf_event_excludes_any(struct perf_event *event);
void arm_uncore_module_get(struct module *module);
void arm_uncore_module_put(struct module *module);
void arm_uncore_device_lock(struct device *dev);
void arm_uncore_device_unlock(struct device *dev);
bool arm_uncore_may_wait_for_ipi(void);
bool arm_uncore_cpu_possible(unsigned int cpu);
unsigned int arm_uncore_any_online_cpu_but(unsigned int cpu);
bool arm_uncore_cpumask_test_and_set_cpu(unsigned int cpu, struct cpumask *mask);
bool arm_uncore_cpumask_has_all_online(const struct cpumask *mask);
int arm_uncore_cpumask_print_list(char *buf, size_t size, const struct cpumask *mask);
void arm_uncore_kick_all_cpus_sync(void);
int arm_uncore_cpu_pm_register_notifier(struct notifier_block *nb);
int arm_uncore_cpu_pm_unregister_notifier(struct notifier_block *nb);
int arm_uncore_irq_set_cpu(unsigned int irq, unsigned int cpu);
bool arm_uncore_irq_is_plain(unsigned int irq);
void arm_uncore_sysfs_attr_init(struct attribute *attr);
bool arm_uncore_ratelimit(void);
struct device_node *arm_uncore_of_node_get(struct device_node *node);
void arm_uncore_of_node_put(struct device_node *node);
struct device_node *arm_uncore_of_parse_phandle(const struct device_node *node, const char *name);
unsigned int arm_uncore_read_cpuid_part(void);

#endif
