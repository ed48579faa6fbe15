//! Conversions for other crates' types, each behind a feature. `half`'s types are `Element`s.

#[cfg(feature = "image")]
mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
