#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Installs the Debian 12 packages that the lab needs. On another system, names them.
# Arguments are further packages.

set -eu

packages="
	rustc-web rust-web-src cargo-web rust-web-clippy rustfmt-web
	clang-19 lld-19 llvm-19 libclang-19-dev
	gcc libc6-dev gcc-arm-linux-gnueabi libc6-dev-armel-cross
	bc bison flex cpio kmod lz4 xz-utils patch perl device-tree-compiler
	ninja-build pkgconf python3-venv libglib2.0-dev libfdt-dev libpixman-1-dev zlib1g-dev
	ca-certificates debian-archive-keyring git shellcheck python3-sphinx $*
"

if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
	for program in cargo clang-19 ld.lld-19 arm-linux-gnueabi-gcc bc bison flex cpio lz4 \
		dtc ninja pkg-config python3; do
		command -v $program >/dev/null && continue
		cat >&2 <<-EOF
			$program is missing, and this is not Debian 12. Install Rust 1.96 with the
			library's source, and your system's equivalents of these packages:
			$packages
			Without apt, also set KERNEL_SRC (Linux 7.3), QEMU_SRC (QEMU 10.0) and
			BUSYBOX (a static one for ARMv6).
		EOF
		exit 1
	done
	exit 0
fi

installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n')
set --
for package in $packages; do
	echo "$installed" | grep -qxF "$package installed" || set -- "$@" "$package"
done

# The lab learns the mirror from apt's lists, which container images come without.
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian')
[ $# -eq 0 ] && [ -n "$mirror" ] && exit 0

sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
echo "Updating apt's lists${sudo:+ with sudo}${1:+, and installing: $*}" >&2
$sudo apt-get update -qq >&2
$sudo env DEBIAN_FRONTEND=noninteractive \
	apt-get install -y -q --no-install-recommends "$@" >&2
