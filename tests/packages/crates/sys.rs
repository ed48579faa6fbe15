//! Runs the model that is named on [1, -2, 3], and prints the output.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use tenon_sys::*;

fn main() {
    let path = CString::new(std::env::args().nth(1).unwrap()).unwrap();
    let (mut model, mut runner) = (null_mut(), null_mut());
    let (mut x, mut y) = (tenon_view::default(), tenon_view::default());
    // SAFETY: each handle is used only after the call that makes it has succeeded.
    unsafe {
        assert_eq!(tenon_model_load(null(), path.as_ptr(), null(), &mut model), TENON_OK);
        assert_eq!(tenon_runner_create(model, null(), &mut runner), TENON_OK);
        assert_eq!(tenon_runner_input_buffer(runner, c"x".as_ptr(), 2, [1, 3].as_ptr(), &mut x), TENON_OK);
        x.data.cast::<[f32; 3]>().write([1.0, -2.0, 3.0]);
        assert_eq!(tenon_runner_run(runner, null(), 0), TENON_OK);
        assert_eq!(tenon_runner_output(runner, c"y".as_ptr(), &mut y), TENON_OK);
        println!("{:?}", y.data.cast::<[f32; 2]>().read());
        tenon_runner_release(runner);
        tenon_model_release(model);
    }
}
