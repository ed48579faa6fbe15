//! Operators of the user's own.

use std::ffi::c_void;
use std::slice;

use tenon_sys as sys;

use crate::callback::catch_panic;
use crate::error::check;
use crate::layout::layout;
use crate::{Attributes, Context, DType, Error, Result, Shape, View, ViewMut, ffi};

/// Why a [`UserOp`] refuses its inputs, or fails. The run returns it as [`Invalid`], unless it is one
/// of Tenon's own errors.
///
/// [`Invalid`]: crate::ErrorKind::Invalid
pub type UserError = Box<dyn std::error::Error + Send + Sync>;

/// An operator for nodes of a domain that Tenon lacks. Its results must depend on the call alone,
/// since a node whose inputs are constant is run just once, at load. Unlike a run of Tenon's own
/// operators, each call allocates a little, to convert its arguments.
///
/// ```
/// use tenon::{Attributes, Context, DType, UserError, UserInput, UserOp, View, ViewMut};
///
/// struct Twice;
///
/// impl UserOp for Twice {
///     fn infer(&self, _: &Attributes, inputs: &[Option<UserInput>]) -> Result<Vec<(DType, Vec<usize>)>, UserError> {
///         let [Some(x)] = inputs else { return Err("expected one input".into()) };
///         Ok(vec![(x.dtype, x.shape.to_vec())])
///     }
///
///     fn run(&self, _: &Attributes, inputs: &[View], outputs: &mut [ViewMut]) -> Result<(), UserError> {
///         for (y, x) in outputs[0].as_mut_slice::<f32>()?.iter_mut().zip(inputs[0].as_slice::<f32>()?) {
///             *y = 2.0 * x;
///         }
///         Ok(())
///     }
/// }
///
/// let context = Context::builder().build()?;
/// context.add_op("com.example.Twice", Twice)?;
/// # Ok::<(), tenon::Error>(())
/// ```
pub trait UserOp: Send + Sync + 'static {
    /// The attributes that it takes, each with its default value. A node with others is refused.
    fn attributes(&self) -> Attributes {
        Attributes::new()
    }

    /// The positions, below 64, of the inputs whose values [`infer`](Self::infer) needs.
    fn shaping_inputs(&self) -> &[u32] {
        &[]
    }

    /// Checks the inputs, of which one that is left out is `None`, and gives each output's dtype and
    /// shape. It is called when the shapes change.
    fn infer(
        &self,
        attributes: &Attributes,
        inputs: &[Option<UserInput<'_>>],
    ) -> Result<Vec<(DType, Vec<usize>)>, UserError>;

    /// Fills the outputs, which start as zeros. Every view is dense and row-major.
    fn run(
        &self,
        attributes: &Attributes,
        inputs: &[View<'_>],
        outputs: &mut [ViewMut<'_>],
    ) -> Result<(), UserError>;
}

/// What is known of an input before a run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct UserInput<'a> {
    /// The type of the elements.
    pub dtype: DType,
    /// The dimensions.
    pub shape: Shape,
    /// For a [shaping input](UserOp::shaping_inputs), and one without elements.
    pub values: Option<View<'a>>,
}

impl Context {
    /// Lets models, graphs and ops that are made from this context afterwards use an operator. The
    /// name is the node's domain, a dot and its type. The default context takes none.
    ///
    /// If the operator panics, the call that ran it panics once the library has returned.
    pub fn add_op<T: UserOp>(&self, name: &str, op: T) -> Result<()> {
        let name = ffi::c_string(name)?;
        let mut shaping_inputs = 0;
        for &input in op.shaping_inputs() {
            shaping_inputs |= 1u64.checked_shl(input).ok_or_else(|| {
                Error::invalid(format!("expected a shaping input below 64, got {input}"))
            })?;
        }
        op.attributes().with_raw(|defaults| {
            let definition = sized!(tenon_user_op {
                name: name.as_ptr(),
                attributes: defaults.as_ptr(),
                attribute_count: defaults.len(),
                shaping_inputs: shaping_inputs,
                infer: Some(infer::<T>),
                run: Some(run::<T>),
                user_data: Box::into_raw(Box::new(op)).cast(),
                release: Some(release::<T>),
            });
            // SAFETY: what the definition points to outlives the call, and C now owns the operator.
            check(unsafe { sys::tenon_context_add_op(self.raw(), &definition) })
        })
    }
}

/// # Safety
/// `user_data` is the operator that `add_op` gave to C, and `call` is valid.
unsafe fn serve<T: UserOp>(
    user_data: *mut c_void,
    call: *const sys::tenon_user_call,
    body: impl FnOnce(
        &T,
        &Attributes,
        &[sys::tenon_view],
        &mut [sys::tenon_view],
    ) -> Result<(), UserError>,
) -> sys::tenon_status {
    // SAFETY: the caller's promise. C's arrays have their counts, and are this call's alone.
    let (op, call, attributes, inputs, outputs) = unsafe {
        let call = &*call;
        let attributes = Attributes::from_raw(ffi::slice(call.attributes, call.attribute_count));
        (
            &*user_data.cast::<T>(),
            call,
            attributes,
            ffi::slice(call.inputs, call.input_count),
            slice::from_raw_parts_mut(call.outputs, call.output_count),
        )
    };
    let failure = catch_panic(|| {
        let error = attributes
            .map_err(UserError::from)
            .and_then(|given| body(op, &given, inputs, outputs))
            .err()?;
        Some((
            error.downcast_ref::<Error>().map_or(sys::TENON_INVALID, Error::status),
            error.to_string(),
        ))
    });
    let Some((status, message)) = failure.unwrap_or(Some((sys::TENON_INTERNAL, String::new())))
    else {
        return sys::TENON_OK;
    };
    let fits = (0..call.message_size).rev().find(|&end| message.is_char_boundary(end)).unwrap_or(0);
    // SAFETY: the buffer is zeroed, and longer than that.
    unsafe { call.message.cast::<u8>().copy_from(message.as_ptr(), fits) };
    status
}

unsafe extern "C" fn infer<T: UserOp>(
    user_data: *mut c_void,
    call: *const sys::tenon_user_call,
) -> sys::tenon_status {
    let describe = |raw: &sys::tenon_view| {
        let shape = Shape::of(raw);
        let has_values = !raw.data.is_null() || shape.element_count() == 0;
        // SAFETY: a view with data is valid during the call.
        let values = has_values.then(|| unsafe { View::from_raw(*raw) });
        Some(UserInput { dtype: DType::from_raw(raw.dtype).ok()?, shape, values })
    };
    let body = |op: &T,
                attributes: &Attributes,
                inputs: &[sys::tenon_view],
                outputs: &mut [sys::tenon_view]| {
        let results = op.infer(attributes, &Vec::from_iter(inputs.iter().map(describe)))?;
        if results.len() < outputs.len() {
            return Err(
                format!("expected up to {} outputs, got {}", results.len(), outputs.len()).into()
            );
        }
        for (output, (dtype, shape)) in outputs.iter_mut().zip(results) {
            *output = layout(dtype as i32, &shape, &vec![0; shape.len()])?;
        }
        Ok(())
    };
    // SAFETY: C passes both as `serve` needs them.
    unsafe { serve(user_data, call, body) }
}

unsafe extern "C" fn run<T: UserOp>(
    user_data: *mut c_void,
    call: *const sys::tenon_user_call,
) -> sys::tenon_status {
    let body = |op: &T,
                attributes: &Attributes,
                inputs: &[sys::tenon_view],
                outputs: &mut [sys::tenon_view]| {
        // Safe code may touch all `size` bytes of a view, and the spare ones belong to other tensors.
        let exact = |raw: &sys::tenon_view| {
            let size = DType::from_raw(raw.dtype)
                .map_or(0, |dtype| dtype.bytes(Shape::of(raw).element_count()));
            sys::tenon_view { size, ..*raw }
        };
        // SAFETY: the inputs are valid during the call.
        let inputs = Vec::from_iter(inputs.iter().map(|raw| unsafe { View::from_raw(exact(raw)) }));
        let mut outputs = Vec::from_iter(outputs.iter().map(exact).map(|raw| {
            // SAFETY: the outputs are dense, and this call's alone. They may be uninitialised.
            unsafe {
                raw.data.cast::<u8>().write_bytes(0, raw.size);
                ViewMut::from_raw(raw)
            }
        }));
        op.run(attributes, &inputs, &mut outputs)
    };
    // SAFETY: C passes both as `serve` needs them.
    unsafe { serve(user_data, call, body) }
}

unsafe extern "C" fn release<T>(user_data: *mut c_void) {
    // SAFETY: C calls this once, after the last use of the pointer from `add_op`.
    catch_panic(|| drop(unsafe { Box::from_raw(user_data.cast::<T>()) }));
}
