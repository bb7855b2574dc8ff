// SPDX-License-Identifier: GPL-2.0
/* Makes macros and inline functions callable from Rust. */

#include <linux/cpu.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/ratelimit.h>
#include <asm/cputype.h>

#include "helpers.h"

static DEFINE_PER_CPU(bool, locking);
static DEFINE_RATELIMIT_STATE(messages, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);

void arm_uncore_raw_spin_lock_init(raw_spinlock_t *lock)
{
	raw_spin_lock_init(lock);
}
EXPORT_SYMBOL_GPL(arm_uncore_raw_spin_lock_init);

void arm_uncore_raw_spin_lock(raw_spinlock_t *lock)
{
	raw_spin_lock(lock);
}
EXPORT_SYMBOL_GPL(arm_uncore_raw_spin_lock);

void arm_uncore_raw_spin_unlock(raw_spinlock_t *lock)
{
	raw_spin_unlock(lock);
}
EXPORT_SYMBOL_GPL(arm_uncore_raw_spin_unlock);

bool *arm_uncore_this_cpu_locking(void)
{
	return this_cpu_ptr(&locking);
}
EXPORT_SYMBOL_GPL(arm_uncore_this_cpu_locking);

void arm_uncore_perf_event_add_count(struct perf_event *event, u64 count)
{
	local64_add(count, &event->count);
}
EXPORT_SYMBOL_GPL(arm_uncore_perf_event_add_count);

struct perf_event_pmu_context *arm_uncore_pmu_context(struct pmu *pmu, unsigned int cpu)
{
	return &(*per_cpu_ptr(pmu->cpu_pmu_context, cpu))->epc;
}
EXPORT_SYMBOL_GPL(arm_uncore_pmu_context);

bool arm_uncore_perf_event_excludes_any(struct perf_event *event)
{
	return event_has_any_exclude_flag(event);
}
EXPORT_SYMBOL_GPL(arm_uncore_perf_event_excludes_any);

void arm_uncore_cpus_read_lock(void)
{
	cpus_read_lock();
}
EXPORT_SYMBOL_GPL(arm_uncore_cpus_read_lock);

void arm_uncore_cpus_read_unlock(void)
{
	cpus_read_unlock();
}
EXPORT_SYMBOL_GPL(arm_uncore_cpus_read_unlock);

bool arm_uncore_cpu_possible(unsigned int cpu)
{
	return cpu_possible(cpu);
}
EXPORT_SYMBOL_GPL(arm_uncore_cpu_possible);

unsigned int arm_uncore_any_online_cpu_but(unsigned int cpu)
{
	return cpumask_any_but(cpu_online_mask, cpu);
}
EXPORT_SYMBOL_GPL(arm_uncore_any_online_cpu_but);

bool arm_uncore_cpumask_test_and_set_cpu(unsigned int cpu, struct cpumask *mask)
{
	return cpumask_test_and_set_cpu(cpu, mask);
}
EXPORT_SYMBOL_GPL(arm_uncore_cpumask_test_and_set_cpu);

void arm_uncore_cpumask_clear_cpu(unsigned int cpu, struct cpumask *mask)
{
	cpumask_clear_cpu(cpu, mask);
}
EXPORT_SYMBOL_GPL(arm_uncore_cpumask_clear_cpu);

bool arm_uncore_cpumask_has_all_online(const struct cpumask *mask)
{
	return cpumask_subset(cpu_online_mask, mask);
}
EXPORT_SYMBOL_GPL(arm_uncore_cpumask_has_all_online);

int arm_uncore_cpumask_print_list(char *buf, size_t size, const struct cpumask *mask)
{
	return scnprintf(buf, size, "%*pbl", cpumask_pr_args(mask));
}
EXPORT_SYMBOL_GPL(arm_uncore_cpumask_print_list);

void arm_uncore_kick_all_cpus_sync(void)
{
	kick_all_cpus_sync();
}
EXPORT_SYMBOL_GPL(arm_uncore_kick_all_cpus_sync);

int arm_uncore_cpu_pm_register_notifier(struct notifier_block *nb)
{
	return cpu_pm_register_notifier(nb);
}
EXPORT_SYMBOL_GPL(arm_uncore_cpu_pm_register_notifier);

int arm_uncore_cpu_pm_unregister_notifier(struct notifier_block *nb)
{
	return cpu_pm_unregister_notifier(nb);
}
EXPORT_SYMBOL_GPL(arm_uncore_cpu_pm_unregister_notifier);

int arm_uncore_irq_set_cpu(unsigned int irq, unsigned int cpu)
{
	return irq_set_affinity(irq, cpumask_of(cpu));
}
EXPORT_SYMBOL_GPL(arm_uncore_irq_set_cpu);

bool arm_uncore_irq_is_per_cpu(unsigned int irq)
{
	return irqd_is_per_cpu(irq_get_irq_data(irq));
}
EXPORT_SYMBOL_GPL(arm_uncore_irq_is_per_cpu);

void arm_uncore_init_work(struct work_struct *work, work_func_t func)
{
	INIT_WORK(work, func);
}
EXPORT_SYMBOL_GPL(arm_uncore_init_work);

bool arm_uncore_schedule_work(struct work_struct *work)
{
	return schedule_work(work);
}
EXPORT_SYMBOL_GPL(arm_uncore_schedule_work);

void arm_uncore_sysfs_attr_init(struct attribute *attr)
{
	sysfs_attr_init(attr);
}
EXPORT_SYMBOL_GPL(arm_uncore_sysfs_attr_init);

bool arm_uncore_ratelimit(void)
{
	return ___ratelimit(&messages, "arm_uncore");
}
EXPORT_SYMBOL_GPL(arm_uncore_ratelimit);

struct device_node *arm_uncore_of_node_get(struct device_node *node)
{
	return of_node_get(node);
}
EXPORT_SYMBOL_GPL(arm_uncore_of_node_get);

void arm_uncore_of_node_put(struct device_node *node)
{
	of_node_put(node);
}
EXPORT_SYMBOL_GPL(arm_uncore_of_node_put);

struct device_node *arm_uncore_of_parse_phandle(const struct device_node *node, const char *name)
{
	return of_parse_phandle(node, name, 0);
}
EXPORT_SYMBOL_GPL(arm_uncore_of_parse_phandle);

#ifdef CONFIG_ARM
unsigned int arm_uncore_read_cpuid_part(void)
{
	return read_cpuid_part();
}
EXPORT_SYMBOL_GPL(arm_uncore_read_cpuid_part);
#endif
