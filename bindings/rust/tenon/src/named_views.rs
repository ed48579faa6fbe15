//! Names and views as a Runner's C calls take them, in buffers that the next run reuses.

use tenon_sys as sys;

use crate::{Error, Result, View};

#[derive(Debug, Default)]
pub(crate) struct NamedViews {
    names: Vec<u8>,
    views: Vec<sys::tenon_named_view>,
}

impl NamedViews {
    /// The result may be used only while the views' memory is borrowed.
    pub fn fill<S: AsRef<str>>(
        &mut self,
        items: impl Iterator<Item = (S, sys::tenon_view)>,
    ) -> Result<&[sys::tenon_named_view]> {
        self.names.clear();
        self.views.clear();
        for (name, view) in items {
            let name = name.as_ref();
            if name.contains('\0') {
                return Err(Error::nul_in(name));
            }
            self.names.extend_from_slice(name.as_bytes());
            self.names.push(0);
            self.views.push(sys::tenon_named_view { name: std::ptr::null(), view });
        }
        // Only now have the names stopped moving.
        for (view, name) in self.views.iter_mut().zip(self.names.split_inclusive(|&c| c == 0)) {
            view.name = name.as_ptr().cast();
        }
        Ok(&self.views)
    }

    pub fn contains(&self, name: &str) -> bool {
        !self.views.is_empty() && self.names.split(|&c| c == 0).any(|own| own == name.as_bytes())
    }

    /// As [`fill`](Self::fill), for memory that is borrowed during `'a`.
    pub fn inputs<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<View<'a>>)>,
    ) -> Result<&[sys::tenon_named_view]> {
        self.fill(inputs.into_iter().map(|(name, view)| (name, view.into().raw)))
    }
}
