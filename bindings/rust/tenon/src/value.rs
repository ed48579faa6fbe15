//! For the few models whose inputs or outputs are sequences of tensors, or may be absent.

use std::ptr;

use tenon_sys as sys;

use crate::error::check;
use crate::handle::Handle;
use crate::{Context, DType, Error, ErrorKind, Outputs, Result, Runner, Tensor, View, ffi};

/// What a [`Value`] holds, or a [`Port`](crate::Port) declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind {
    /// One tensor.
    Tensor,
    /// Any number of tensors of one dtype.
    Sequence,
    /// An optional value that is not there.
    Absent,
}

impl ValueKind {
    pub(crate) fn from_raw(raw: sys::tenon_value_kind) -> Result<Self> {
        match raw {
            sys::TENON_VALUE_TENSOR => Ok(Self::Tensor),
            sys::TENON_VALUE_SEQUENCE => Ok(Self::Sequence),
            sys::TENON_VALUE_ABSENT => Ok(Self::Absent),
            _ => Err(Error::new(ErrorKind::Unsupported, format!("unknown kind of value {raw}"))),
        }
    }
}

/// A tensor, a sequence of tensors, or nothing. It never changes, and outlives whatever made it.
///
/// The constructors here use the default context's memory; [`Context::sequence`] uses another's.
#[derive(Debug)]
pub struct Value {
    handle: Handle<sys::tenon_value>,
    kind: ValueKind,
    dtype: Option<DType>,
    tensors: Vec<sys::tenon_view>,
}

// SAFETY: C can release a value on any thread.
unsafe impl Send for Value {}
// SAFETY: nothing writes to a value.
unsafe impl Sync for Value {}

impl Value {
    /// A sequence of copies of `elements`, which must all have this dtype.
    pub fn sequence(dtype: DType, elements: &[View<'_>]) -> Result<Self> {
        Context::default().sequence(dtype, elements)
    }

    /// Nothing, for an optional input.
    pub fn absent() -> Result<Self> {
        // SAFETY: the call takes null for both, and makes a value.
        unsafe { Self::create(|out| sys::tenon_value_create(ptr::null(), ptr::null(), out)) }
    }

    /// What it holds.
    pub fn kind(&self) -> ValueKind {
        self.kind
    }

    /// `None` if it is absent, and maybe for an empty sequence.
    pub fn dtype(&self) -> Option<DType> {
        self.dtype
    }

    /// Its dense tensors: a sequence's in order, one for a tensor, and none if it is absent.
    pub fn tensors(&self) -> impl ExactSizeIterator<Item = View<'_>> {
        // SAFETY: the memory lives, unchanged, for as long as `self` is borrowed.
        self.tensors.iter().map(|&raw| unsafe { View::from_raw(raw) })
    }

    /// # Safety
    /// `create` stores null or a new value.
    unsafe fn create(
        create: impl FnOnce(*mut *mut sys::tenon_value) -> sys::tenon_status,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let handle = unsafe { Handle::create(sys::tenon_value_release, create) }?;
        let mut info = sized!(tenon_value_info);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_value_describe(handle.get(), &mut info) })?;
        let mut tensors = vec![sys::tenon_view::default(); info.count];
        for (index, view) in tensors.iter_mut().enumerate() {
            // SAFETY: the handle is live, and the call checks the index.
            check(unsafe { sys::tenon_value_tensor(handle.get(), index, view) })?;
        }
        let (kind, dtype) = (ValueKind::from_raw(info.kind)?, DType::from_raw(info.dtype).ok());
        Ok(Self { handle, kind, dtype, tensors })
    }
}

impl Context {
    /// As [`Value::sequence`], in this context's memory.
    pub fn sequence(&self, dtype: DType, elements: &[View<'_>]) -> Result<Value> {
        let (views, count) = (View::raw_array(elements), elements.len());
        // SAFETY: the views are borrowed for the call, which makes a value.
        unsafe {
            Value::create(|out| {
                sys::tenon_value_create_sequence(self.raw(), dtype as i32, views, count, out)
            })
        }
    }
}

/// An input of [`Runner::run_values`]. A view, `&Tensor` or `&Value` converts into it.
#[derive(Clone, Copy, Debug)]
pub struct ValueRef<'a> {
    view: View<'a>,
    value: Option<&'a Value>,
}

impl<'a> From<View<'a>> for ValueRef<'a> {
    fn from(view: View<'a>) -> Self {
        Self { view, value: None }
    }
}

impl<'a> From<&'a Tensor> for ValueRef<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        tensor.view().into()
    }
}

impl<'a> From<&'a Value> for ValueRef<'a> {
    fn from(value: &'a Value) -> Self {
        Self { view: View::absent(), value: Some(value) }
    }
}

impl Runner {
    /// As [`run`](Self::run), with inputs and outputs of any kind. An optional input may be left
    /// out.
    pub fn run_values<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ValueRef<'a>>)>,
    ) -> Result<Outputs<Value>> {
        let named =
            inputs.into_iter().map(|(name, x)| Ok((ffi::c_string(name.as_ref())?, x.into())));
        let inputs: Vec<(_, ValueRef)> = named.collect::<Result<_>>()?;
        let (mut views, mut values) = (Vec::new(), Vec::new());
        for (name, input) in &inputs {
            let name = name.as_ptr();
            match input.value {
                Some(value) => {
                    values.push(sys::tenon_named_value { name, value: value.handle.get() })
                }
                None => views.push(sys::tenon_named_view { name, view: input.view.raw }),
            }
        }
        let runner = self.handle.get_mut();
        // SAFETY: each array comes with its length, and what it points to outlasts the call.
        check(unsafe {
            let (view_count, value_count) = (views.len(), values.len());
            sys::tenon_runner_run_values(
                runner,
                views.as_ptr(),
                view_count,
                values.as_ptr(),
                value_count,
            )
        })?;
        // SAFETY: the name ends in NUL, and the call makes a value.
        Outputs::take_all(&self.given_outputs()?, &Default::default(), |name| unsafe {
            Value::create(|out| sys::tenon_runner_take_value(runner, name.as_ptr(), out))
        })
    }
}
