// SPDX-License-Identifier: GPL-2.0
/*
 * Glue that lets the tests make calls which only the kernel can make. Each is a
 * file in debugfs's lab_perf/. The tests run on the event's CPU.
 */

#include <linux/cpu.h>
#include <linux/debugfs.h>
#include <linux/irq.h>
#include <linux/irqdomain.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/perf_event.h>

/* A client inside the kernel, as MemGuard is. */

static struct perf_event_attr attr = { .size = sizeof(attr) };
static struct perf_event *client;

static int client_open(void *data, u64 cpu)
{
	client = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	return PTR_ERR_OR_ZERO(client);
}

static int client_close(void *data, u64 unused)
{
	return perf_event_release_kernel(client);
}

static int client_stop(void *data, u64 flags)
{
	client->pmu->stop(client, flags);
	return 0;
}

static int client_start(void *data, u64 flags)
{
	client->pmu->start(client, flags);
	return 0;
}

/* Reschedules the event as the core does, and gives its count in mid-course. */
static int client_reschedule(void *data, u64 *count)
{
	guard(raw_spinlock_irq)(&client->ctx->lock);
	client->pmu->pmu_disable(client->pmu);
	client->pmu->del(client, 0);
	*count = local64_read(&client->count);
	client->pmu->add(client, PERF_EF_START);
	client->pmu->pmu_enable(client->pmu);
	return 0;
}

static int client_peek(void *data, u64 *count)
{
	*count = local64_read(&client->count);
	return 0;
}

static int client_read(void *data, u64 *count)
{
	u64 enabled, running;

	*count = perf_event_read_value(client, &enabled, &running);
	return 0;
}

/* A PMU that counts nothing and works around nothing, to show the core's faults. */

static struct pmu bare;
static u32 bare_adds, bare_cpu;

/* An event whose config is 1 is overtaken by a move from CPU 1 to CPU 0. */
static int bare_init(struct perf_event *event)
{
	if (event->attr.type != bare.type)
		return -ENOENT;
	if (event->attr.config == 1)
		perf_pmu_migrate_context(&bare, 1, 0);
	event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	return 0;
}

static int bare_add(struct perf_event *event, int flags)
{
	bare_adds++;
	bare_cpu = event->cpu;
	return 0;
}

static void bare_ignore(struct perf_event *event, int flags)
{
}

static void bare_read(struct perf_event *event)
{
	bare_cpu = smp_processor_id();
}

static int bare_register(void *data, u64 unused)
{
	bare = (struct pmu) {
		.task_ctx_nr = perf_invalid_context,
		.event_init = bare_init,
		.add = bare_add,
		.del = bare_ignore,
		.start = bare_ignore,
		.stop = bare_ignore,
		.read = bare_read,
	};
	return perf_pmu_register(&bare, "bare", -1);
}

static int bare_unregister(void *data, u64 unused)
{
	return perf_pmu_unregister(&bare);
}

static int bare_migrate(void *data, u64 unused)
{
	perf_pmu_migrate_context(&bare, 1, 0);
	return 0;
}

/* 32-bit Arm offers no file for CPU 0. */
static int cpu0_online(void *data, u64 online)
{
	dev_clear_offline_disabled(get_cpu_device(0));
	return online ? add_cpu(0) : remove_cpu(0);
}

/* Drives the node /aic, an interrupt controller whose lines never fire. */

static int aic_map(struct irq_domain *domain, unsigned int irq, irq_hw_number_t line)
{
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	return 0;
}

static int aic_register(void *data, u64 lines)
{
	static const struct irq_domain_ops ops = {
		.map = aic_map,
		.xlate = irq_domain_xlate_onetwocell,
	};
	struct device_node *node = of_find_node_by_path("/aic");

	return irq_domain_create_linear(of_fwnode_handle(node), lines, &ops, NULL) ? 0 : -ENOMEM;
}

DEFINE_DEBUGFS_ATTRIBUTE(client_reschedule_fops, client_reschedule, NULL, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(client_peek_fops, client_peek, NULL, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(client_read_fops, client_read, NULL, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(client_open_fops, NULL, client_open, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(client_close_fops, NULL, client_close, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(client_stop_fops, NULL, client_stop, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(client_start_fops, NULL, client_start, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(bare_register_fops, NULL, bare_register, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(bare_unregister_fops, NULL, bare_unregister, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(bare_migrate_fops, NULL, bare_migrate, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(cpu0_online_fops, NULL, cpu0_online, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(aic_register_fops, NULL, aic_register, "%llu\n");

static struct dentry *dir;

#define LAB_FILE(name) debugfs_create_file_unsafe(#name, 0600, dir, NULL, &name##_fops)

static int __init lab_perf_init(void)
{
	dir = debugfs_create_dir("lab_perf", NULL);
	debugfs_create_u32("client_type", 0600, dir, &attr.type);
	debugfs_create_u64("client_config", 0600, dir, &attr.config);
	debugfs_create_u32("bare_adds", 0600, dir, &bare_adds);
	debugfs_create_u32("bare_cpu", 0600, dir, &bare_cpu);
	LAB_FILE(client_reschedule);
	LAB_FILE(client_peek);
	LAB_FILE(client_read);
	LAB_FILE(client_open);
	LAB_FILE(client_close);
	LAB_FILE(client_stop);
	LAB_FILE(client_start);
	LAB_FILE(bare_register);
	LAB_FILE(bare_unregister);
	LAB_FILE(bare_migrate);
	LAB_FILE(cpu0_online);
	LAB_FILE(aic_register);
	return 0;
}
module_init(lab_perf_init);

static void __exit lab_perf_exit(void)
{
	debugfs_remove(dir);
}
module_exit(lab_perf_exit);

MODULE_DESCRIPTION("Calls into perf for the arm-uncore lab");
MODULE_LICENSE("GPL");
