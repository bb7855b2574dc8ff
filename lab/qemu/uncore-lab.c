// SPDX-License-Identifier: GPL-2.0
/*
 * A bus-less QEMU device whose behaviour comes from a shared library, so that
 * a change to a model needs no new QEMU:
 *
 *   -device uncore-lab,library=PATH,spec=STRING[,gic=QOM-TYPE]
 *
 * Every call, in either direction, is made with the big QEMU lock held, but for
 * those in struct lab_cpu. The same library is a TCG plugin, which makes them.
 */

#include "qemu/osdep.h"

#include <dlfcn.h>

#include "exec/address-spaces.h"
#include "exec/memory.h"
#include "hw/core/cpu.h"
#include "hw/irq.h"
#include "hw/qdev-core.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/seqlock.h"
#include "qemu/timer.h"
#include "system/cpu-timers.h"
#include "system/cpu-timers-internal.h"
#include "system/runstate.h"

#define TYPE_UNCORE_LAB "uncore-lab"

/* Higher than any region of a board's own. */
#define LAB_PRIORITY 100

/* What the plugin may ask about the running CPU, and QEMU's plugin API lacks. */
struct lab_cpu {
	unsigned int (*index)(void);
	uint64_t (*physical_address)(uint64_t addr);
	void (*end_turn)(void);
};

/* What the library may ask of QEMU. */
struct lab_host {
	void *opaque;
	int64_t (*now_ns)(void *opaque);
	void (*map)(void *opaque, uint64_t base, uint64_t size);
	void (*set_spi)(void *opaque, uint32_t spi, bool level);
	void (*wake_at)(void *opaque, int64_t ns);
	void (*exit)(void *opaque, int status);
	int64_t (*instructions)(void *opaque);
	void (*freeze)(void *opaque, int64_t ns);
	int64_t (*cpu_time_ns)(void *opaque);
	struct lab_cpu cpu;
};

struct lab {
	DeviceState parent;

	char *library;
	char *gic_type;
	char *spec;

	struct lab_host host;
	DeviceState *gic;
	QEMUTimer *timer;

	void *models;
	uint64_t (*read)(void *models, uint64_t addr, unsigned int size);
	void (*write)(void *models, uint64_t addr, uint64_t value, unsigned int size);
	void (*wake)(void *models);
};

struct lab_region {
	MemoryRegion mr;
	struct lab *lab;
	uint64_t base;
};

static uint64_t region_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct lab_region *region = opaque;

	return region->lab->read(region->lab->models, region->base + offset, size);
}

static void region_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	struct lab_region *region = opaque;

	region->lab->write(region->lab->models, region->base + offset, value, size);
}

/* The models judge each access, so it must reach them as the guest made it. */
static const MemoryRegionOps region_ops = {
	.read = region_read,
	.write = region_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
	.impl = { .min_access_size = 1, .max_access_size = 4, .unaligned = true },
};

static int64_t host_now_ns(void *opaque)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static void host_map(void *opaque, uint64_t base, uint64_t size)
{
	struct lab_region *region = g_new0(struct lab_region, 1);

	region->lab = opaque;
	region->base = base;
	memory_region_init_io(&region->mr, opaque, &region_ops, region, TYPE_UNCORE_LAB, size);
	memory_region_add_subregion_overlap(get_system_memory(), base, &region->mr, LAB_PRIORITY);
}

static void host_set_spi(void *opaque, uint32_t spi, bool level)
{
	struct lab *lab = opaque;

	if (lab->gic)
		qemu_set_irq(qdev_get_gpio_in(lab->gic, spi), level);
}

static void host_wake_at(void *opaque, int64_t ns)
{
	struct lab *lab = opaque;

	if (ns < 0)
		timer_del(lab->timer);
	else
		timer_mod(lab->timer, ns);
}

static void host_exit(void *opaque, int status)
{
	qemu_system_shutdown_request_with_code(SHUTDOWN_CAUSE_GUEST_SHUTDOWN, status);
}

/* Unlike the clock, this stands still while every CPU is idle. It is 0 without -icount. */
static int64_t host_instructions(void *opaque)
{
	return icount_enabled() ? icount_get_raw() : 0;
}

/* Moves the clock on with no instruction run. It has no effect without -icount. */
static void host_freeze(void *opaque, int64_t ns)
{
	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qatomic_set_i64(&timers_state.qemu_icount_bias, timers_state.qemu_icount_bias + ns);
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qemu_clock_notify(QEMU_CLOCK_VIRTUAL);
}

static int64_t host_cpu_time_ns(void *opaque)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

/*
 * When the CPUs share a thread, QEMU 10.0 tells a plugin the index of the CPU
 * that translated the code, whichever is running it.
 */
static unsigned int running_index(void)
{
	return current_cpu->cpu_index;
}

/* On Arm, this keeps the offset within the page. */
static uint64_t running_physical_address(uint64_t addr)
{
	return cpu_get_phys_page_debug(current_cpu, addr);
}

static void running_end_turn(void)
{
	cpu_exit(current_cpu);
}

static void lab_timer_expired(void *opaque)
{
	struct lab *lab = opaque;

	lab->wake(lab->models);
}

static void lab_realize(DeviceState *dev, Error **errp)
{
	void *(*create)(const struct lab_host *host, const char *spec);
	struct lab *lab = container_of(dev, struct lab, parent);
	void *library;

	if (!lab->library || !lab->spec) {
		error_setg(errp, "the properties 'library' and 'spec' are required");
		return;
	}

	if (lab->gic_type) {
		Object *gic = object_resolve_path_type("", lab->gic_type, NULL);

		if (!gic) {
			error_setg(errp, "the board has no single '%s'", lab->gic_type);
			return;
		}
		lab->gic = DEVICE(gic);
	}

	library = dlopen(lab->library, RTLD_NOW);
	if (!library) {
		error_setg(errp, "%s", dlerror());
		return;
	}

	create = dlsym(library, "lab_create");
	lab->read = dlsym(library, "lab_read");
	lab->write = dlsym(library, "lab_write");
	lab->wake = dlsym(library, "lab_wake");
	if (!create || !lab->read || !lab->write || !lab->wake) {
		error_setg(errp, "%s lacks an entry point", lab->library);
		return;
	}

	lab->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, lab_timer_expired, lab);
	lab->host = (struct lab_host) {
		.opaque = lab,
		.now_ns = host_now_ns,
		.map = host_map,
		.set_spi = host_set_spi,
		.wake_at = host_wake_at,
		.exit = host_exit,
		.instructions = host_instructions,
		.freeze = host_freeze,
		.cpu_time_ns = host_cpu_time_ns,
		.cpu.index = running_index,
		.cpu.physical_address = running_physical_address,
		.cpu.end_turn = running_end_turn,
	};

	lab->models = create(&lab->host, lab->spec);
	if (!lab->models)
		error_setg(errp, "the models refuse the spec '%s'", lab->spec);
}

static const Property lab_properties[] = {
	DEFINE_PROP_STRING("library", struct lab, library),
	DEFINE_PROP_STRING("gic", struct lab, gic_type),
	DEFINE_PROP_STRING("spec", struct lab, spec),
};

static void lab_class_init(ObjectClass *klass, void *data)
{
	DeviceClass *dc = DEVICE_CLASS(klass);

	dc->desc = "Register models of Arm uncore counters";
	dc->realize = lab_realize;
	dc->hotpluggable = false;
	device_class_set_props(dc, lab_properties);
}

static const TypeInfo lab_types[] = {
	{
		.name = TYPE_UNCORE_LAB,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct lab),
		.class_init = lab_class_init,
	},
};

DEFINE_TYPES(lab_types)
