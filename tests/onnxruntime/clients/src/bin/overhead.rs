//! Prints the microseconds of a call to Tenon's own interface, and through ONNX Runtime's.
//! Usage: overhead MODEL, which takes "x" of (1, 3) and gives "y".

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::time::Duration;

use ort::AsPointer;
use tenon_sys as sys;

fn main() -> anyhow::Result<()> {
    clients::choose_engine();
    let path = std::env::args().nth(1).ok_or(anyhow::anyhow!("usage"))?;
    let mut session =
        ort::session::Session::builder(&ort::init().build()?)?.commit_from_file(&path)?;
    let mut x = [1f32, 2., 3.];
    let input = ort::value::Tensor::from_array(([1, 3], x.to_vec()))?;
    let (api, names, wanted) = (ort::api(), [c"x".as_ptr()], [c"y".as_ptr()]);
    let (mut model, mut runner, mut view) = (null_mut(), null_mut(), sys::tenon_view::default());
    (view.data, view.size, view.dtype, view.rank) = (x.as_mut_ptr().cast(), 12, sys::TENON_F32, 2);
    view.shape[..2].copy_from_slice(&[1, 3]);
    view.strides[..2].copy_from_slice(&[3, 1]);
    let named = sys::tenon_named_view { name: names[0], view };

    let time = |call: &mut dyn FnMut()| {
        let batch = clients::median(Duration::from_secs(1), || (0..1000).for_each(|_| call()));
        batch.as_secs_f64() * 1e3
    };
    // SAFETY: every handle and buffer lasts to the end.
    unsafe {
        let path = CString::new(path)?;
        assert_eq!(sys::tenon_model_load(null(), path.as_ptr(), null(), &mut model), 0);
        assert_eq!(sys::tenon_runner_create(model, null(), &mut runner), 0);
        let own = time(&mut || {
            assert_eq!(sys::tenon_runner_run(runner, &named, 1), 0);
            assert_eq!(sys::tenon_runner_output(runner, wanted[0], &mut view), 0);
        });
        let through = time(&mut || {
            let (mut y, x, names, wanted) = (null_mut(), input.ptr(), &names[0], &wanted[0]);
            let status = (api.Run)(session.ptr_mut(), null(), names, &x, 1, wanted, 1, &mut y);
            assert!(status.0.is_null());
            (api.ReleaseValue)(y);
        });
        println!("{own} {through}");
    }
    Ok(())
}
