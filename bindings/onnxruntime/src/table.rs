//! The table of functions, and how a closure becomes one of its entries.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::{mem, ptr};

use ort_sys::{OrtApi, OrtErrorCode, OrtStatusPtr};

use crate::status::{Error, Result, into_status};

type Missing = extern "system" fn() -> OrtStatusPtr;

const CAPACITY: usize = 512;
const KNOWN: usize = size_of::<OrtApi>() / size_of::<Missing>();

#[repr(C)]
pub struct Table {
    pub api: OrtApi,
    newer: [Missing; CAPACITY - KNOWN],
}

impl Table {
    /// Every entry ignores its arguments, and answers "not implemented" with its name.
    pub fn unimplemented() -> Self {
        let entries: [Missing; CAPACITY] = seq_macro::seq!(N in 0..512 { [#(missing::<N>,)*] });
        // SAFETY: both are only function pointers, and in C's convention the caller pops arguments.
        unsafe { mem::transmute(entries) }
    }
}

/// These are never freed, since an entry that returns nothing would leak a new one.
pub static REFUSALS: LazyLock<Vec<Error>> = LazyLock::new(|| {
    // The derived Debug is the one list of the fields' names that ort-sys has.
    let listing = format!("{:#?}", Table::unimplemented().api);
    let known = listing.lines().filter_map(|line| Some(line.split_once(':')?.0.trim().to_owned()));
    let newer = (KNOWN..CAPACITY).map(|index| format!("entry {index} of OrtApi"));
    let refusal = |name| Error {
        code: OrtErrorCode::ORT_NOT_IMPLEMENTED,
        message: CString::new(format!("{name} is not implemented by Tenon")).unwrap_or_default(),
    };
    known.chain(newer).map(refusal).collect()
});

extern "system" fn missing<const INDEX: usize>() -> OrtStatusPtr {
    OrtStatusPtr(ptr::from_ref(&REFUSALS[INDEX]).cast_mut().cast())
}

/// What a closure returns, for an entry that returns `C`.
pub trait Answer<C> {
    fn of(call: impl FnOnce() -> Self) -> C;
}

impl Answer<OrtStatusPtr> for Result<()> {
    fn of(call: impl FnOnce() -> Self) -> OrtStatusPtr {
        let fault = |_| Err(Error::new(OrtErrorCode::ORT_RUNTIME_EXCEPTION, "a fault in Tenon"));
        into_status(catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(fault))
    }
}

/// What an entry returns, and what its closure does.
pub trait Returned: Sized {
    type Closure: Answer<Self>;
}

impl Returned for OrtStatusPtr {
    type Closure = Result<()>;
}

macro_rules! returned_as_they_are {
    ($($(@$generic:ident)? $type:ty),*) => {$(
        impl$(<$generic>)? Answer<$type> for $type {
            fn of(call: impl FnOnce() -> Self) -> Self {
                call()
            }
        }
        impl$(<$generic>)? Returned for $type {
            type Closure = Self;
        }
    )*};
}
returned_as_they_are!((), bool, u32, OrtErrorCode, ort_sys::OrtDeviceMemoryType, @T *const T);

/// Gives each entry `set`, whose closure takes its argument types from the table.
macro_rules! entries {
    ($($name:ident($($argument:ident: $type:ident),*))*) => {$(
        pub trait $name<R: Returned, $($type),*> {
            fn set<F: Fn($($type),*) -> R::Closure>(&mut self, closure: F);
        }

        impl<R: Returned, $($type),*> $name<R, $($type),*>
            for unsafe extern "system" fn($($type),*) -> R
        {
            fn set<F: Fn($($type),*) -> R::Closure>(&mut self, _closure: F) {
                extern "system" fn call<F: Fn($($type),*) -> R::Closure, R: Returned, $($type),*>(
                    $($argument: $type),*
                ) -> R {
                    const { assert!(size_of::<F>() == 0, "an entry can capture nothing") };
                    // SAFETY: it has no bytes, and `set` was given one.
                    let closure: &F = unsafe { ptr::NonNull::dangling().as_ref() };
                    R::Closure::of(|| closure($($argument),*))
                }
                *self = call::<F, R, $($type),*>;
            }
        }
    )*};
}

entries! {
    Entry0()
    Entry1(a: A)
    Entry2(a: A, b: B)
    Entry3(a: A, b: B, c: C)
    Entry4(a: A, b: B, c: C, d: D)
    Entry5(a: A, b: B, c: C, d: D, e: E)
    Entry6(a: A, b: B, c: C, d: D, e: E, g: G)
    Entry7(a: A, b: B, c: C, d: D, e: E, g: G, h: H)
    Entry8(a: A, b: B, c: C, d: D, e: E, g: G, h: H, i: I)
    Entry10(a: A, b: B, c: C, d: D, e: E, g: G, h: H, i: I, j: J, k: K)
}

/// For entries that only tune ONNX Runtime's own engine.
macro_rules! accept_hints {
    ($api:ident: $($entry:ident($($ignored:tt),*)),* $(,)?) => {
        $($api.$entry.set(|$($ignored),*| Ok(()));)*
    };
}
pub(crate) use accept_hints;
