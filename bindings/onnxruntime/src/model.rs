//! A loaded model, with a Runner for each run that is under way.

use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::Mutex;

use tenon_sys as sys;

use crate::flag::Canceller;
use crate::pointers::lock;
use crate::source::Source;
use crate::status::{Error, Result};
use crate::tenon::{Context, Owned, check, copy_text, sized};
use crate::types::{TensorType, Type};

pub struct Port {
    pub name: CString,
    pub declared: Type,
}

pub type Runner = Owned<sys::tenon_runner>;

pub struct Model {
    pub handle: Owned<sys::tenon_model>,
    idle: Mutex<Vec<Runner>>,
}

type DescribePort =
    unsafe extern "C" fn(*const sys::tenon_model, usize, *mut sys::tenon_port_info) -> i32;

impl Model {
    pub fn load(
        source: &Source<'_>,
        context: &Context,
        reproducible: bool,
        overridable: &[&CStr],
        canceller: Option<&Canceller>,
    ) -> Result<Self> {
        let policy = sized!(tenon_policy, reproducible: reproducible.into());
        let names: Vec<_> = overridable.iter().map(|name| name.as_ptr()).collect();
        let options = sized!(
            tenon_model_options,
            policy: &policy,
            overridable_inputs: if names.is_empty() { ptr::null() } else { names.as_ptr() },
            overridable_input_count: names.len(),
            canceller: canceller.map_or(ptr::null(), |canceller| canceller.raw()),
        );
        // SAFETY: all that the options point to is above.
        let handle = unsafe { source.load(context, options) }?;
        let model = Self { handle, idle: Mutex::default() };
        // Runs take whichever Runner is idle, so they could not go on from each other.
        if model.describe()?.variable_count != 0 {
            return Err(Error::invalid("a session cannot run a model that has variables"));
        }
        Ok(model)
    }

    pub fn describe(&self) -> Result<sys::tenon_model_info> {
        let mut info = sized!(tenon_model_info);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_model_describe(self.handle.raw(), &mut info) }).map(|()| info)
    }

    /// `length_of` may give a length for a symbol.
    pub fn ports(
        &self,
        describe: DescribePort,
        count: usize,
        length_of: impl Fn(&CStr) -> Option<i64>,
    ) -> Result<Vec<Port>> {
        let port = |index| {
            let mut info = sized!(tenon_port_info);
            // SAFETY: the handle is live, and its strings with it.
            let (name, symbols) = unsafe {
                check(describe(self.handle.raw(), index, &mut info))?;
                (copy_text(info.name), info.symbols.map(|symbol| copy_text(symbol)))
            };
            let axes = info.shape.into_iter().zip(symbols).take(info.rank.max(0) as usize);
            let fix = |(length, symbol): (i64, CString)| {
                length_of(&symbol).map_or((length, symbol), |fixed| (fixed, CString::default()))
            };
            let (shape, symbols) = axes.map(fix).unzip();
            let has_shape = info.rank >= 0;
            let mut declared =
                Type::Tensor(TensorType { dtype: info.dtype, has_shape, shape, symbols });
            if info.kind == sys::TENON_VALUE_SEQUENCE {
                declared = Type::Sequence(declared.into());
            }
            if info.optional != 0 {
                declared = Type::Optional(declared.into());
            }
            Ok(Port { name, declared })
        };
        (0..count).map(port).collect()
    }

    pub fn with_runner<T>(&self, work: impl FnOnce(&Runner) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let runner = match idle {
            Some(runner) => runner,
            // SAFETY: the handle is live.
            None => unsafe {
                let create = |out| sys::tenon_runner_create(self.handle.raw(), ptr::null(), out);
                Owned::new(sys::tenon_runner_release, create)?
            },
        };
        let result = work(&runner);
        lock(&self.idle).push(runner);
        result
    }
}
