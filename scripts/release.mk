# SPDX-License-Identifier: GPL-2.0
#
# What "make test-release" needs beyond the lab's usual packages.

test-release: MORE_PACKAGES += bubblewrap mmdebstrap uidmap
test-release: MORE_PACKAGES += gcc-aarch64-linux-gnu libdw-dev libssl-dev python3-git python3-ply
