//! The user's allocator and logger, which C owns from a context's creation to its end.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::{c_char, c_void};
use std::ptr;

use tenon_sys as sys;

use crate::callback::catch_panic;
use crate::ffi;

type Logger = dyn Fn(&str) + Send + Sync;

#[derive(Default)]
pub(crate) struct Hooks {
    pub allocator: Option<Box<dyn GlobalAlloc + Send + Sync>>,
    pub on_warning: Option<Box<Logger>>,
}

impl Hooks {
    /// Hands the hooks to `options`, which must then reach `tenon_context_create`.
    pub fn install(
        self,
        options: &mut sys::tenon_context_options,
        allocator: &mut sys::tenon_allocator,
    ) {
        let has_allocator = self.allocator.is_some();
        let user_data = Box::into_raw(Box::new(self)).cast();
        if has_allocator {
            allocator.allocate = Some(allocate);
            allocator.deallocate = Some(deallocate);
            allocator.user_data = user_data;
            options.allocator = allocator;
        }
        options.log = Some(log);
        options.log_user_data = user_data;
        options.release = Some(release);
        options.release_user_data = user_data;
    }
}

/// Rust's allocators take no request for nothing.
fn layout(size: usize, alignment: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), alignment).ok()
}

unsafe extern "C" fn allocate(hooks: *mut c_void, size: usize, alignment: usize) -> *mut c_void {
    // SAFETY: C passes the pointer from `install`, until it calls `release`.
    let hooks = unsafe { &*hooks.cast::<Hooks>() };
    let data = hooks.allocator.as_ref().zip(layout(size, alignment)).and_then(|(heap, layout)| {
        // SAFETY: the layout is not empty.
        catch_panic(|| unsafe { heap.alloc(layout) })
    });
    data.map_or(ptr::null_mut(), <*mut u8>::cast)
}

unsafe extern "C" fn deallocate(hooks: *mut c_void, data: *mut c_void, size: usize, align: usize) {
    // SAFETY: as in `allocate`.
    let hooks = unsafe { &*hooks.cast::<Hooks>() };
    if let Some((heap, layout)) = hooks.allocator.as_ref().zip(layout(size, align)) {
        // SAFETY: C returns a block from `allocate`, with the size and alignment that it asked for.
        catch_panic(|| unsafe { heap.dealloc(data.cast(), layout) });
    }
}

unsafe extern "C" fn log(hooks: *mut c_void, level: sys::tenon_log_level, message: *const c_char) {
    // SAFETY: as in `allocate`, and the message lives during the call.
    let (hooks, message) = unsafe { (&*hooks.cast::<Hooks>(), ffi::copy_text(message)) };
    if let (sys::TENON_LOG_WARNING, Some(on_warning)) = (level, &hooks.on_warning) {
        catch_panic(|| on_warning(&message));
    }
}

unsafe extern "C" fn release(hooks: *mut c_void) {
    // SAFETY: C calls this once, after the last use of the pointer from `install`.
    catch_panic(|| drop(unsafe { Box::from_raw(hooks.cast::<Hooks>()) }));
}
