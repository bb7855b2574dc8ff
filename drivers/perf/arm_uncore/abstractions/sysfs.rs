// SPDX-License-Identifier: GPL-2.0

//! Read-only sysfs files of a device, chosen at run time.

use super::bindings;
use core::{
    fmt::Write,
    ptr,
    slice, //
};
use kernel::{
    container_of,
    fmt,
    page::PAGE_SIZE,
    prelude::*,
    str::{
        CString,
        Formatter, //
    },
    types::Opaque, //
};

type Show = dyn Fn(&mut dyn Write) -> fmt::Result + Send + Sync;

/// # Invariants
///
/// `attribute` has the name `_name`, and calls [`Self::show`].
#[pin_data]
struct File {
    #[pin]
    attribute: Opaque<bindings::device_attribute>,
    folder: Option<&'static CStr>,
    show: KBox<Show>,
    _name: CString,
}

impl File {
    fn new(
        folder: Option<&'static CStr>,
        name: CString,
        show: KBox<Show>,
    ) -> Result<Pin<KBox<Self>>> {
        let mut attribute = bindings::device_attribute::default();
        attribute.attr.name = name.as_char_ptr();
        attribute.attr.mode = 0o444;
        attribute.__bindgen_anon_1.show = Some(Self::show);
        // SAFETY: The attribute is valid for writes.
        unsafe { bindings::arm_uncore_sysfs_attr_init(&mut attribute.attr) };

        // INVARIANT: Moving a `CString` does not move its text.
        KBox::pin_init(
            pin_init!(Self {
                attribute <- Opaque::new(attribute),
                folder,
                show,
                _name: name,
            }),
            GFP_KERNEL,
        )
    }

    /// # Safety
    ///
    /// `attribute` must be the field of a `Self`, and `page` a zeroed page that is ours alone.
    unsafe extern "C" fn show(
        _device: *mut bindings::device,
        attribute: *mut bindings::device_attribute,
        page: *mut c_char,
    ) -> isize {
        // SAFETY: `attribute` is the field of a `Self`, which outlives its sysfs file.
        let this = unsafe { &*container_of!(Opaque::cast_from(attribute), Self, attribute) };
        // SAFETY: The page is initialised and ours. Sysfs needs its last byte left alone.
        let mut page = Formatter::new(unsafe { slice::from_raw_parts_mut(page, PAGE_SIZE - 1) });

        match (this.show)(&mut page).and_then(|()| page.write_str("\n")) {
            Ok(()) => page.bytes_written() as isize,
            Err(error) => Error::from(error).to_errno() as isize,
        }
    }
}

/// Files, each one line long, in the device's own folder or one below it.
#[derive(Default)]
pub struct Files(KVec<Pin<KBox<File>>>);

// SAFETY: The attributes point only to their own names, and `Show` is `Send`.
unsafe impl Send for Files {}

impl Files {
    /// Adds a file whose line `show` writes at each read.
    pub fn add(
        &mut self,
        folder: Option<&'static CStr>,
        name: fmt::Arguments<'_>,
        show: impl Fn(&mut dyn Write) -> fmt::Result + Send + Sync + 'static,
    ) -> Result {
        self.add_boxed(folder, name, KBox::new(show, GFP_KERNEL)?)
    }

    /// Not generic, so it is compiled only once.
    #[inline(never)]
    fn add_boxed(
        &mut self,
        folder: Option<&'static CStr>,
        name: fmt::Arguments<'_>,
        show: KBox<Show>,
    ) -> Result {
        let file = File::new(folder, CString::try_from_fmt(name)?, show)?;

        Ok(self.0.push(file, GFP_KERNEL)?)
    }

    /// Adds a file that never changes.
    pub fn add_text(
        &mut self,
        folder: Option<&'static CStr>,
        name: fmt::Arguments<'_>,
        text: fmt::Arguments<'_>,
    ) -> Result {
        let text = CString::try_from_fmt(text)?;

        self.add(folder, name, move |out| out.write_fmt(fmt!("{}", &*text)))
    }

    /// Returns each folder once.
    fn folders(&self) -> impl Iterator<Item = Option<&'static CStr>> + '_ {
        self.0.iter().enumerate().filter_map(|(index, file)| {
            let mut earlier = self.0[..index].iter().rev();

            (!earlier.any(|other| other.folder == file.folder)).then_some(file.folder)
        })
    }
}

/// [`Files`] in the form that the driver core takes.
///
/// # Invariants
///
/// `list` points to each of `_groups`, each of those to a run of `_attributes`, and each entry of
/// those to one of `_files`. `list` and each run end in a null pointer.
pub struct Groups {
    list: KVec<*const bindings::attribute_group>,
    _groups: KVec<bindings::attribute_group>,
    _attributes: KVec<*mut bindings::attribute>,
    _files: Files,
}

// SAFETY: By the type invariant every pointer is to memory that the value owns.
unsafe impl Send for Groups {}

impl Groups {
    /// Lays out `files`.
    pub fn new(files: Files) -> Result<Self> {
        let count = files.folders().count();
        let mut list = KVec::from_elem(ptr::null(), count + 1, GFP_KERNEL)?;
        let mut groups = KVec::from_elem(bindings::attribute_group::default(), count, GFP_KERNEL)?;
        let mut attributes: KVec<*mut bindings::attribute> =
            KVec::from_elem(ptr::null_mut(), files.0.len() + count, GFP_KERNEL)?;

        let mut next = 0;
        for (folder, (entry, group)) in files.folders().zip(list.iter_mut().zip(&mut groups)) {
            group.name = folder.map_or(ptr::null(), CStr::as_char_ptr);
            group.__bindgen_anon_2.attrs = attributes.as_mut_ptr().wrapping_add(next);
            *entry = group;

            for file in files.0.iter().filter(|file| file.folder == folder) {
                // `attr` is the first field of a `device_attribute`.
                attributes[next] = file.attribute.get().cast();
                next += 1;
            }
            next += 1;
        }

        // INVARIANT: Moving a vector does not move its elements, and none is changed from now on.
        Ok(Self {
            list,
            _groups: groups,
            _attributes: attributes,
            _files: files,
        })
    }

    /// Returns the list of groups. The files must be out of sysfs before `self` is dropped.
    pub(crate) fn as_raw(&self) -> *mut *const bindings::attribute_group {
        self.list.as_ptr().cast_mut()
    }
}
