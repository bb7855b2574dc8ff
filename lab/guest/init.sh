#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The guest's first process. Its arguments are the guest program's.

/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin HOME=/

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t debugfs debugfs /sys/kernel/debug
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /tmp
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr

# The command line filtered out the kernel's own suites, which have now had their turn.
printf '*' >/sys/module/kunit/parameters/filter_glob

guest "$@"

# Unloading must not warn, and turns what a module forgot into a leak. The
# newest module is listed first.
cut -d ' ' -f 1 /proc/modules | xargs -r -n 1 rmmod

kmemleak=/sys/kernel/debug/kmemleak
if [ -e $kmemleak ]; then
	# It reports what is five seconds old, and unchanged since the last scan.
	echo scan >$kmemleak
	sleep 6
	echo scan >$kmemleak
	cat $kmemleak
fi

# Not every board can power off, so the host waits for this line.
echo "@init finished"
exec sleep inf
