//! Raw bindings to Tenon's C interface, whose headers state each function's contract. Most programs
//! want the safe `tenon` crate.
//!
//! The build script links `$TENON_LIB_DIR/libtenon.a` if that variable is set, and otherwise
//! compiles the library.
#![no_std]
#![allow(non_camel_case_types, clippy::undocumented_unsafe_blocks, reason = "bindgen writes this")]

// Written by tools/bindings.
include!("bindings.rs");
