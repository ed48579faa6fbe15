//! The size that every image operator takes.

/// In pixels. The fields have names so that they cannot be swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

/// As an operator's `size`: height, then width.
impl From<Size> for crate::Attribute {
    fn from(size: Size) -> Self {
        super::window::ints([size.height, size.width]).into()
    }
}
