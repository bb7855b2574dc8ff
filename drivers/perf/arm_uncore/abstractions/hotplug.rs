// SPDX-License-Identifier: GPL-2.0

//! CPU hotplug.

use super::bindings;
use core::mem;
use kernel::{
    container_of,
    cpu::CpuId,
    error::to_result,
    prelude::*,
    sync::Arc,
    types::Opaque, //
};

/// What a [`Registration`] calls. Each call runs in a thread bound to `cpu`, and may sleep.
pub trait Handler: Send + Sync {
    /// `cpu` has come online, or was online at registration. Those are reported lowest first.
    fn online(&self, cpu: CpuId);

    /// `cpu` is about to go offline.
    fn offline(&self, cpu: CpuId);
}

/// A dynamic hotplug state.
///
/// # Invariants
///
/// The number is that of a multi-instance state that this value set up.
struct State(bindings::cpuhp_state);

type Callback = unsafe extern "C" fn(c_uint, *mut bindings::hlist_node) -> c_int;

impl State {
    fn new(name: &'static CStr, online: Callback, offline: Callback) -> Result<Self> {
        // SAFETY: Both types are function pointers. The core calls the callbacks of a
        // multi-instance state through the type of `Callback`.
        let disguise = |callback| unsafe {
            mem::transmute::<Callback, unsafe extern "C" fn(c_uint) -> c_int>(callback)
        };

        // SAFETY: `name` is static, and no callback runs until an instance is added.
        let state = unsafe {
            bindings::__cpuhp_setup_state(
                bindings::cpuhp_state_CPUHP_AP_ONLINE_DYN,
                name.as_char_ptr(),
                false,
                Some(disguise(online)),
                Some(disguise(offline)),
                true,
            )
        };

        // INVARIANT: On success, the result is the state's number.
        to_result(state).map(|()| Self(state))
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // SAFETY: By the type invariant the state is ours.
        unsafe { bindings::__cpuhp_remove_state(self.0, false) };
    }
}

/// Reports CPUs that come and go, for as long as it exists.
///
/// # Invariants
///
/// `node` is the one instance of `state`.
#[pin_data(PinnedDrop)]
pub struct Registration {
    #[pin]
    node: Opaque<bindings::hlist_node>,
    state: State,
    handler: Arc<dyn Handler>,
}

// SAFETY: An instance can be removed from any thread.
unsafe impl Send for Registration {}

impl Registration {
    /// Registers `handler`, under `name` in `/sys/devices/system/cpu/hotplug/states`.
    pub fn new(name: &'static CStr, handler: Arc<dyn Handler>) -> impl PinInit<Self, Error> {
        try_pin_init!(Self {
            node <- Opaque::zeroed(),
            state: State::new(name, Self::online, Self::offline)?,
            handler,
            _: {
                // SAFETY: Every field is initialised, so the callbacks may run. `node` is pinned,
                // and `drop` removes it.
                to_result(unsafe {
                    bindings::__cpuhp_state_add_instance(state.0, node.get(), true)
                })?;
            },
        })
    }

    /// # Safety
    ///
    /// `node` must be the field of a registered `Self`, and `cpu` a valid CPU number.
    unsafe fn notify(
        cpu: c_uint,
        node: *mut bindings::hlist_node,
        call: fn(&dyn Handler, CpuId),
    ) -> c_int {
        // SAFETY: `node` is the field of a `Self`, whose `drop` waits for the hotplug lock.
        let this = unsafe { &*container_of!(Opaque::cast_from(node), Self, node) };
        // SAFETY: `cpu` is valid.
        call(&*this.handler, unsafe { CpuId::from_u32_unchecked(cpu) });
        0
    }

    /// # Safety
    ///
    /// As for [`Self::notify`].
    unsafe extern "C" fn online(cpu: c_uint, node: *mut bindings::hlist_node) -> c_int {
        // SAFETY: Our caller meets the same requirements.
        unsafe { Self::notify(cpu, node, |handler, cpu| handler.online(cpu)) }
    }

    /// # Safety
    ///
    /// As for [`Self::notify`].
    unsafe extern "C" fn offline(cpu: c_uint, node: *mut bindings::hlist_node) -> c_int {
        // SAFETY: Our caller meets the same requirements.
        unsafe { Self::notify(cpu, node, |handler, cpu| handler.offline(cpu)) }
    }
}

#[pinned_drop]
impl PinnedDrop for Registration {
    fn drop(self: Pin<&mut Self>) {
        // SAFETY: By the type invariant `node` is an instance of `state`.
        unsafe { bindings::__cpuhp_state_remove_instance(self.state.0, self.node.get(), false) };
    }
}
