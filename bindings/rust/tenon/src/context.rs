//! What models and ops share.

use std::alloc::GlobalAlloc;
use std::path::PathBuf;
use std::ptr;
use std::sync::Arc;

use tenon_sys as sys;

use crate::error::check;
use crate::handle::Handle;
use crate::hooks::Hooks;
use crate::{Policy, Result, ffi, policy};

/// Threads, memory, the default policy and the tuning cache. Whatever is made from a context keeps
/// it alive. `Context::default()` is the shared one that serves when none is given.
#[derive(Clone, Debug, Default)]
pub struct Context(Option<Arc<Shared>>);

#[derive(Debug)]
struct Shared(Handle<sys::tenon_context>);

// SAFETY: a context's hooks are Send, and C can release it on any thread.
unsafe impl Send for Shared {}
// SAFETY: every call takes it through a const pointer, which C makes thread-safe.
unsafe impl Sync for Shared {}

/// Bytes of tensors, packed weights and arenas.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Now.
    pub bytes: usize,
    /// At the most.
    pub peak_bytes: usize,
}

impl Context {
    /// Starts a context of the caller's own.
    pub fn builder() -> ContextBuilder {
        ContextBuilder::default()
    }

    /// The most threads that work on one call, the caller included.
    pub fn threads(&self) -> Result<usize> {
        Ok(self.describe()?.threads as usize)
    }

    /// The memory that it has handed out.
    pub fn memory_use(&self) -> Result<MemoryUse> {
        let info = self.describe()?;
        Ok(MemoryUse { bytes: info.bytes_in_use, peak_bytes: info.peak_bytes })
    }

    fn describe(&self) -> Result<sys::tenon_context_info> {
        let mut info = sized!(tenon_context_info);
        // SAFETY: the handle is live or null.
        check(unsafe { sys::tenon_context_describe(self.raw(), &mut info) })?;
        Ok(info)
    }

    pub(crate) fn raw(&self) -> *const sys::tenon_context {
        self.0.as_ref().map_or(ptr::null(), |shared| shared.0.get())
    }
}

/// The options of a [`Context`].
#[derive(Default)]
#[must_use]
pub struct ContextBuilder {
    threads: usize,
    pin_threads: bool,
    memory_limit: usize,
    policy: Option<Policy>,
    tuning_cache: Option<PathBuf>,
    hooks: Hooks,
}

impl ContextBuilder {
    /// The most threads that work on one call. The default, 0, takes as many as the affinity mask
    /// and the CPU quota allow.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Keeps each worker on one core of this thread's affinity mask, from the second core on. The
    /// calling thread is never pinned.
    pub fn pin_threads(self, pin_threads: bool) -> Self {
        Self { pin_threads, ..self }
    }

    /// Fails any allocation that would pass this many bytes in all. The default, 0, sets no limit.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// The default for models and ops.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// A file that is read now, if it exists, and written by tuning.
    pub fn tuning_cache(self, path: impl Into<PathBuf>) -> Self {
        Self { tuning_cache: Some(path.into()), ..self }
    }

    /// Serves tensors, packed weights and arenas.
    pub fn allocator(mut self, allocator: impl GlobalAlloc + Send + Sync + 'static) -> Self {
        self.hooks.allocator = Some(Box::new(allocator));
        self
    }

    /// Is told of what is not an error, such as a tuning cache that was ignored. If it panics, the
    /// call that caused the warning panics once the library has returned.
    pub fn on_warning(mut self, on_warning: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.hooks.on_warning = Some(Box::new(on_warning));
        self
    }

    /// Makes the context. Its threads start when they are first needed.
    pub fn build(self) -> Result<Context> {
        let tuning_cache = self.tuning_cache.as_deref().map(ffi::c_path).transpose()?;
        let handle = policy::with_raw(self.policy.as_ref(), |policy| {
            let mut allocator = sys::tenon_allocator::default();
            let mut options = sized!(tenon_context_options {
                threads: ffi::thread_count(self.threads),
                pin_threads: self.pin_threads.into(),
                memory_limit: self.memory_limit,
                policy: policy,
                tuning_cache: ffi::pointer_or_null(&tuning_cache),
            });
            self.hooks.install(&mut options, &mut allocator);
            // SAFETY: what the options point to outlives the call, and C now owns the hooks.
            unsafe {
                Handle::create(sys::tenon_context_release, |out| {
                    sys::tenon_context_create(&options, out)
                })
            }
        })?;
        Ok(Context(Some(Arc::new(Shared(handle)))))
    }
}
