use std::alloc::{GlobalAlloc, Layout, System};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};

use tenon::{Context, DType, ErrorKind, Result};

use crate::assert_error;

struct Counting(Arc<AtomicUsize>);

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), SeqCst);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, data: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), SeqCst);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(data, layout) }
    }
}

#[test]
fn an_allocator_lives_as_long_as_its_last_tensor() -> Result<()> {
    let bytes = Arc::new(AtomicUsize::new(0));
    let context = Context::builder().allocator(Counting(bytes.clone())).build()?;
    let tensor = context.zeros(DType::F32, [1000])?;
    assert!(context.memory_use()?.bytes >= 4000);
    drop(context);
    assert!(bytes.load(SeqCst) >= 4000);
    assert_eq!(Arc::strong_count(&bytes), 2);
    drop(tensor);
    assert_eq!((bytes.load(SeqCst), Arc::strong_count(&bytes)), (0, 1));
    Ok(())
}

#[test]
fn limits_are_kept() -> Result<()> {
    let context = Context::builder().threads(3).memory_limit(1000).build()?;
    assert_eq!(context.threads()?, 3);
    assert_error(context.zeros(DType::F32, [1000]), ErrorKind::OutOfMemory, &["1000"]);
    Ok(())
}

#[test]
fn a_warning_reaches_its_closure_and_a_panic_there_reaches_the_caller() -> Result<()> {
    let cache = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&cache, "not a cache\n").unwrap();
    let builder = || Context::builder().tuning_cache(cache.path());

    let (sender, warnings) = mpsc::channel();
    builder().on_warning(move |message| sender.send(message.to_owned()).unwrap()).build()?;
    assert!(warnings.recv().unwrap().contains(cache.path().to_str().unwrap()));

    let panicking = builder().on_warning(|_| panic!("from the logger"));
    let payload = catch_unwind(AssertUnwindSafe(|| panicking.build())).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"from the logger"));
    Ok(())
}
