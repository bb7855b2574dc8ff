// SPDX-License-Identifier: GPL-2.0
/* Makes macros and inline functions callable from Rust. */

#include <linux/cpu.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/ratelimit.h>
#include <asm/cputype.h>

#include "helpers.h"

static DEFINE_PER_CPU(bool, inside_lock);
static DEFINE_RATELIMIT_STATE(messages, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);

void arm_uncore_raw_spin_lock_init(raw_spinlock_t *lock)
{
	raw_spin_lock_init(lock);
}

void arm_uncore_raw_spin_lock(raw_spinlock_t *lock)
{
	raw_spin_lock(lock);
}

void arm_uncore_raw_spin_unlock(raw_spinlock_t *lock)
{
	raw_spin_unlock(lock);
}

bool *arm_uncore_this_cpu_inside_lock(void)
{
	return this_cpu_ptr(&inside_lock);
}

void arm_uncore_perf_event_add_count(struct perf_event *event, u64 count)
{
	local64_add(count, &event->count);
}

struct perf_event_pmu_context *arm_uncore_pmu_context(struct pmu *pmu, unsigned int cpu)
{
	return &(*per_cpu_ptr(pmu->cpu_pmu_context, cpu))->epc;
}

bool arm_uncore_perf_event_excludes_any(struct perf_event *event)
{
	return event_has_any_exclude_flag(event);
}

void arm_uncore_module_get(struct module *module)
{
	__module_get(module);
}

void arm_uncore_module_put(struct module *module)
{
	module_put(module);
}

void arm_uncore_device_lock(struct device *dev)
{
	device_lock(dev);
}

void arm_uncore_device_unlock(struct device *dev)
{
	device_unlock(dev);
}

bool arm_uncore_may_wait_for_ipi(void)
{
	return in_task() && !irqs_disabled();
}

bool arm_uncore_cpu_possible(unsigned int cpu)
{
	return cpu_possible(cpu);
}

unsigned int arm_uncore_any_online_cpu_but(unsigned int cpu)
{
	return cpumask_any_but(cpu_online_mask, cpu);
}

bool arm_uncore_cpumask_test_and_set_cpu(unsigned int cpu, struct cpumask *mask)
{
	return cpumask_test_and_set_cpu(cpu, mask);
}

bool arm_uncore_cpumask_has_all_online(const struct cpumask *mask)
{
	return cpumask_subset(cpu_online_mask, mask);
}

int arm_uncore_cpumask_print_list(char *buf, size_t size, const struct cpumask *mask)
{
	return scnprintf(buf, size, "%*pbl", cpumask_pr_args(mask));
}

void arm_uncore_kick_all_cpus_sync(void)
{
	kick_all_cpus_sync();
}

int arm_uncore_cpu_pm_register_notifier(struct notifier_block *nb)
{
	return cpu_pm_register_notifier(nb);
}

int arm_uncore_cpu_pm_unregister_notifier(struct notifier_block *nb)
{
	return cpu_pm_unregister_notifier(nb);
}

int arm_uncore_irq_set_cpu(unsigned int irq, unsigned int cpu)
{
	return irq_set_affinity(irq, cpumask_of(cpu));
}

bool arm_uncore_irq_is_plain(unsigned int irq)
{
	struct irq_data *data = irq_get_irq_data(irq);

	return data && !irqd_is_per_cpu(data) && !data->chip->irq_bus_lock;
}

void arm_uncore_sysfs_attr_init(struct attribute *attr)
{
	sysfs_attr_init(attr);
}

bool arm_uncore_ratelimit(void)
{
	return ___ratelimit(&messages, "arm_uncore");
}

struct device_node *arm_uncore_of_node_get(struct device_node *node)
{
	return of_node_get(node);
}

void arm_uncore_of_node_put(struct device_node *node)
{
	of_node_put(node);
}

struct device_node *arm_uncore_of_parse_phandle(const struct device_node *node, const char *name)
{
	return of_parse_phandle(node, name, 0);
}

#ifdef CONFIG_ARM
unsigned int arm_uncore_read_cpuid_part(void)
{
	return read_cpuid_part();
}
#endif
