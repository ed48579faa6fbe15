//! `OrtAllocator`: the default one, and results that are handed out in the caller's.

use std::alloc::{self, Layout};
use std::ffi::{CStr, c_char, c_void};
use std::{mem, ptr};

use ort_sys::{OrtAllocator, OrtApi, OrtErrorCode, OrtMemoryInfo};

use crate::memory_info::CPU;
use crate::pointers::*;
use crate::status::{Error, Result};
use crate::table::*;

/// Also the size of a block's header, which remembers its layout.
const ALIGNMENT: usize = 64;

extern "system" fn allocate(_: *mut OrtAllocator, size: usize) -> *mut c_void {
    let Ok(layout) = Layout::from_size_align(size.saturating_add(ALIGNMENT), ALIGNMENT) else {
        return ptr::null_mut();
    };
    // SAFETY: the block is not empty, and has room for the header.
    unsafe {
        let block = alloc::alloc(layout);
        put(block.cast(), layout).map_or(ptr::null_mut(), |()| block.add(ALIGNMENT).cast())
    }
}

unsafe extern "system" fn free(_: *mut OrtAllocator, data: *mut c_void) {
    if !data.is_null() {
        // SAFETY: it came from `allocate`.
        unsafe {
            let block = data.cast::<u8>().sub(ALIGNMENT);
            alloc::dealloc(block, block.cast::<Layout>().read());
        }
    }
}

extern "system" fn describe(_: *const OrtAllocator) -> *const OrtMemoryInfo {
    (&raw const CPU).cast()
}

static DEFAULT: OrtAllocator = OrtAllocator {
    version: 1,
    Alloc: Some(allocate),
    Free: Some(free),
    Info: Some(describe),
    Reserve: None,
    GetStats: None,
    AllocOnStream: None,
    Shrink: None,
};

pub fn default_allocator() -> *mut OrtAllocator {
    (&raw const DEFAULT).cast_mut()
}

/// One of an allocator's first three functions. An older caller's struct may end after those.
macro_rules! function {
    ($allocator:expr, $name:ident) => {
        if $allocator.is_null() { None } else { (*$allocator).$name }
            .ok_or_else(|| Error::invalid(concat!("the allocator lacks ", stringify!($name))))
    };
}

/// Memory that goes back to its allocator, unless the caller takes it.
pub struct Block {
    allocator: *mut OrtAllocator,
    pub data: *mut c_void,
}

impl Block {
    pub unsafe fn new(allocator: *mut OrtAllocator, size: usize) -> Result<Self> {
        if size == 0 {
            return Ok(Self { allocator, data: ptr::null_mut() });
        }
        // SAFETY: the allocator is live.
        let data = unsafe { function!(allocator, Alloc)?(allocator, size) };
        if data.is_null() {
            return Err(Error::new(
                OrtErrorCode::ORT_FAIL,
                format!("could not allocate {size} bytes"),
            ));
        }
        Ok(Self { allocator, data })
    }

    pub unsafe fn adopt(allocator: *mut OrtAllocator, data: *mut c_void) -> Self {
        Self { allocator, data }
    }

    pub unsafe fn copy_of<T: Copy>(allocator: *mut OrtAllocator, items: &[T]) -> Result<Self> {
        // SAFETY: the block has room for them.
        unsafe {
            let block = Self::new(allocator, size_of_val(items))?;
            fill(block.data.cast(), items.len(), items.iter().copied())?;
            Ok(block)
        }
    }

    pub unsafe fn give<T>(self, out: *mut *mut T) -> Result<()> {
        // SAFETY: as for `put`.
        unsafe { put(out, self.data.cast()) }.map(|()| mem::forget(self))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the allocator outlives its blocks.
        unsafe {
            if let (false, Ok(free)) = (self.data.is_null(), function!(self.allocator, Free)) {
                free(self.allocator, self.data);
            }
        }
    }
}

pub unsafe fn give_text(
    allocator: *mut OrtAllocator,
    text: &CStr,
    out: *mut *mut c_char,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { Block::copy_of(allocator, text.to_bytes_with_nul())?.give(out) }
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.GetAllocatorWithDefaultOptions.set(|out| put(out, default_allocator()));
        api.CreateAllocator.set(|_, _, out| put(out, default_allocator()));
        api.GetSharedAllocator.set(|_, _, out| put(out, default_allocator()));
        api.AllocatorAlloc.set(|allocator, size, out| Block::new(allocator, size)?.give(out));
        api.AllocatorFree.set(|allocator, data| {
            function!(allocator, Free)?(allocator, data);
            Ok(())
        });
        api.AllocatorGetInfo.set(|allocator, out| put(out, function!(allocator, Info)?(allocator)));

        // Tenon has its own arenas, so their settings hold nothing.
        api.CreateArenaCfg.set(|_, _, _, _, out| put(out, ptr::dangling_mut()));
        api.CreateArenaCfgV2.set(|_, _, _, out| put(out, ptr::dangling_mut()));
        api.CreatePrepackedWeightsContainer.set(|out| put(out, ptr::dangling_mut()));
    }
    api.ReleaseAllocator.set(|_| ());
    api.ReleaseArenaCfg.set(|_| ());
    api.ReleasePrepackedWeightsContainer.set(|_| ());
    accept_hints!(api: CreateAndRegisterAllocator(_, _, _), UnregisterAllocator(_, _));
}
