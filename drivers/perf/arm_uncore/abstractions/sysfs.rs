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
    show: KBox<Show>,
    _name: CString,
}

impl File {
    fn new(name: CString, show: KBox<Show>) -> Result<Pin<KBox<Self>>> {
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

struct Folder {
    name: Option<&'static CStr>,
    files: KVec<Pin<KBox<File>>>,
}

/// Files, each one line long, in the device's own folder or one below it.
#[derive(Default)]
pub struct Files(KVec<Folder>);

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
        let file = File::new(CString::try_from_fmt(name)?, KBox::new(show, GFP_KERNEL)?)?;

        if let Some(folder) = self.0.iter_mut().find(|known| known.name == folder) {
            return Ok(folder.files.push(file, GFP_KERNEL)?);
        }

        let mut files = KVec::new();
        files.push(file, GFP_KERNEL)?;
        let name = folder;
        Ok(self.0.push(Folder { name, files }, GFP_KERNEL)?)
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
}

/// [`Files`] in the form that the driver core takes.
///
/// # Invariants
///
/// `list` points to each of `_groups`, each of those to one of `_attributes`, and each entry of
/// those to one of `_files`. `list` and each of `_attributes` end in a null pointer.
pub struct Groups {
    list: KVec<*const bindings::attribute_group>,
    _groups: KVec<bindings::attribute_group>,
    _attributes: KVec<KVec<*mut bindings::attribute>>,
    _files: Files,
}

// SAFETY: By the type invariant every pointer is to memory that the value owns.
unsafe impl Send for Groups {}

impl Groups {
    /// Lays out `files`.
    pub fn new(files: Files) -> Result<Self> {
        let mut groups = KVec::new();
        let mut attributes = KVec::new();

        for folder in &files.0 {
            let mut entries = KVec::from_elem(ptr::null_mut(), folder.files.len() + 1, GFP_KERNEL)?;
            for (entry, file) in entries.iter_mut().zip(&folder.files) {
                // `attr` is the first field of a `device_attribute`.
                *entry = file.attribute.get().cast();
            }

            let mut group = bindings::attribute_group {
                name: folder.name.map_or(ptr::null(), CStr::as_char_ptr),
                ..Default::default()
            };
            group.__bindgen_anon_2.attrs = entries.as_mut_ptr();

            groups.push(group, GFP_KERNEL)?;
            attributes.push(entries, GFP_KERNEL)?;
        }

        let mut list = KVec::from_elem(ptr::null(), groups.len() + 1, GFP_KERNEL)?;
        for (entry, group) in list.iter_mut().zip(&groups) {
            *entry = group;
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
