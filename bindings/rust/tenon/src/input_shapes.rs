//! Names and shapes of inputs, as C takes them.

use std::ffi::CString;

use tenon_sys as sys;

use crate::shape::raw_shape;
use crate::{Result, ffi};

#[derive(Default)]
pub(crate) struct InputShapes {
    names: Vec<CString>,
    pub raw: Vec<sys::tenon_input_shape>,
}

impl InputShapes {
    /// A dimension of `None` is free.
    pub fn push(
        &mut self,
        name: &str,
        dims: impl ExactSizeIterator<Item = Option<usize>>,
    ) -> Result<()> {
        let (rank, shape) = raw_shape(dims)?;
        self.names.push(ffi::c_string(name)?);
        let name = self.names[self.raw.len()].as_ptr();
        self.raw.push(sys::tenon_input_shape { name, rank, shape });
        Ok(())
    }

    pub fn fixed(given: &[(&str, &[usize])]) -> Result<Self> {
        let mut shapes = Self::default();
        for (name, dims) in given {
            shapes.push(name, dims.iter().copied().map(Some))?;
        }
        Ok(shapes)
    }
}
