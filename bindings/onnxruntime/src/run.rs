//! Running a session.

use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::Arc;

use ort_sys::OrtErrorCode::{ORT_FAIL, ORT_INVALID_ARGUMENT};
use ort_sys::{OrtApi, OrtValue};
use tenon_sys as sys;

use crate::flag::Canceller;
use crate::model::Runner;
use crate::pointers::*;
use crate::run_options::canceller_of;
use crate::session::Session;
use crate::status::{Error, Result, into_status};
use crate::table::*;
use crate::tenon::{Owned, check, sized};
use crate::tensor::Tensor;
use crate::value::Value;

pub type Input<'a> = (&'a CStr, &'a Value);

/// An output that is wanted, and the tensor that the caller has for it.
pub type Wanted<'a> = (&'a CStr, Option<&'a Arc<Tensor>>);

fn named(name: &CStr, tensor: &Tensor) -> sys::tenon_named_view {
    sys::tenon_named_view { name: name.as_ptr(), view: tensor.view }
}

/// Gives the outputs in the order in which they are wanted.
pub fn run(
    session: &Session,
    canceller: Option<Canceller>,
    inputs: &[Input<'_>],
    wanted: &[Wanted<'_>],
) -> Result<Vec<Value>> {
    if wanted.is_empty() {
        return Err(Error::invalid("a run must ask for an output"));
    }
    for &(name, _) in wanted {
        session.require_output(name)?;
    }
    // Tenon writes straight into the caller's tensors, unless that would change an input.
    let is_apart = |target: &Tensor| {
        inputs.iter().all(|(_, input)| matches!(input, Value::Tensor(t) if !t.overlaps(target)))
    };
    let direct = wanted.iter().filter_map(|&(name, target)| {
        target.filter(|target| is_apart(target)).map(|target| named(name, target))
    });
    let direct: Vec<_> = direct.collect();

    session.model_for(inputs.iter().map(|input| input.0))?.with_runner(|runner| {
        let canceller = canceller.as_ref().map_or(ptr::null_mut(), |canceller| canceller.raw());
        // SAFETY: this thread alone has the Runner.
        check(unsafe { sys::tenon_runner_set_canceller(runner.raw(), canceller) })?;
        start(runner, inputs, &direct)?;

        let mut outputs: Vec<Value> = Vec::with_capacity(wanted.len());
        for (index, &(name, target)) in wanted.iter().enumerate() {
            let output = match (target, wanted[..index].iter().position(|other| other.0 == name)) {
                (None, Some(earlier)) => outputs[earlier].clone(),
                (None, None) => take(runner, name)?,
                (Some(target), _) => {
                    if direct.iter().all(|written| written.name != name.as_ptr()) {
                        copy_out(session, runner, name, target)?;
                    }
                    Value::Tensor(target.clone())
                }
            };
            outputs.push(output);
        }
        Ok(outputs)
    })
}

fn start(runner: &Runner, inputs: &[Input<'_>], direct: &[sys::tenon_named_view]) -> Result<()> {
    let (mut views, mut values, mut owners) = (Vec::with_capacity(inputs.len()), vec![], vec![]);
    // SAFETY: the inputs and the owners outlive the run.
    let status = unsafe {
        for &(name, input) in inputs {
            match input {
                Value::Tensor(tensor) => views.push(named(name, tensor)),
                Value::Sequence(dtype, tensors) => {
                    let all: Vec<_> = tensors.iter().map(|tensor| tensor.view).collect();
                    let owner = Owned::new(sys::tenon_value_release, |out| {
                        let (data, count) = (all.as_ptr(), all.len());
                        sys::tenon_value_create_sequence(ptr::null(), *dtype, data, count, out)
                    })?;
                    values.push(sys::tenon_named_value { name: name.as_ptr(), value: owner.raw() });
                    owners.push(owner);
                }
                Value::Absent => {}
            }
        }
        let (runner, count) = (runner.raw(), views.len());
        if values.is_empty() {
            sys::tenon_runner_run_into(runner, views.as_ptr(), count, direct.as_ptr(), direct.len())
        } else {
            sys::tenon_runner_run_values(
                runner,
                views.as_ptr(),
                count,
                values.as_ptr(),
                values.len(),
            )
        }
    };
    check(status).map_err(|error| match status {
        sys::TENON_CANCELLED => Error::new(ORT_FAIL, "the run was stopped by the terminate flag"),
        sys::TENON_NOT_FOUND => Error { code: ORT_INVALID_ARGUMENT, ..error },
        _ => error,
    })
}

fn copy_out(session: &Session, runner: &Runner, name: &CStr, target: &Tensor) -> Result<()> {
    let mut view = sys::tenon_view::default();
    // SAFETY: the view lasts until the next run.
    let copied = unsafe {
        check(sys::tenon_runner_output(runner.raw(), name.as_ptr(), &mut view))?;
        check(sys::tenon_view_copy(session.context.raw(), &view, &target.view))
    };
    copied.map_err(|e| {
        Error::new(e.code, format!("output {name:?}: {}", e.message.to_string_lossy()))
    })
}

fn take(runner: &Runner, name: &CStr) -> Result<Value> {
    let (runner, name) = (runner.raw(), name.as_ptr());
    // SAFETY: the Runner is live, and a value's views last as long as it does.
    unsafe {
        // A file need not declare which outputs are tensors.
        if let Ok(tensor) = Tensor::adopt(|out| sys::tenon_runner_take_output(runner, name, out)) {
            return Ok(tensor.into());
        }
        let take = |out| sys::tenon_runner_take_value(runner, name, out);
        let value = Owned::new(sys::tenon_value_release, take)?;
        let mut info = sized!(tenon_value_info);
        check(sys::tenon_value_describe(value.raw(), &mut info))?;
        let copy = |index| {
            let mut view = sys::tenon_view::default();
            check(sys::tenon_value_tensor(value.raw(), index, &mut view))?;
            Tensor::copy_of(&view)
        };
        Ok(match info.kind {
            sys::TENON_VALUE_ABSENT => Value::Absent,
            sys::TENON_VALUE_TENSOR => Value::Tensor(copy(0)?),
            _ => Value::Sequence(info.dtype, (0..info.count).map(copy).collect::<Result<_>>()?),
        })
    }
}

/// The arguments of `Run` and `RunAsync`, which last until the run ends.
struct Call {
    session: Arc<Session>,
    canceller: Option<Canceller>,
    inputs: (*const *const c_char, *const *const OrtValue, usize),
    outputs: (*const *const c_char, *mut *mut OrtValue, usize),
}

impl Call {
    unsafe fn run(self) -> Result<()> {
        let (names, values, count) = self.inputs;
        // SAFETY: see the crate's documentation.
        unsafe {
            let given = array(names, count)?.iter().zip(array(values, count)?);
            let inputs = given.map(|(&name, &value)| Ok((text(name)?, get(value)?)));
            let inputs = inputs.collect::<Result<Vec<_>>>()?;

            let (names, slots, count) = self.outputs;
            let asked = array(names, count)?.iter().zip(array(slots, count)?);
            let wanted = asked.map(|(&name, &slot)| {
                let target = if slot.is_null() { None } else { Some(get(slot)?.tensor()?) };
                Ok((text(name)?, target))
            });
            let wanted = wanted.collect::<Result<Vec<_>>>()?;

            let outputs = run(&self.session, self.canceller, &inputs, &wanted)?;
            for (index, output) in outputs.into_iter().enumerate() {
                if wanted[index].1.is_none() {
                    give(slots.add(index), output)?;
                }
            }
        }
        Ok(())
    }
}

/// What `RunAsync` is promised may be used from another thread.
struct Sent<T>(T);

// SAFETY: see above.
unsafe impl<T> Send for Sent<T> {}

impl<T> Sent<T> {
    fn receive(self) -> T {
        self.0
    }
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.Run.set(|session, options, names, values, count, wanted, wanted_count, slots| {
            let (session, canceller) = (get(session)?.clone(), canceller_of(options));
            let (inputs, outputs) = ((names, values, count), (wanted, slots, wanted_count));
            Call { session, canceller, inputs, outputs }.run()
        });
        api.RunAsync.set(
            |session,
             options,
             names,
             values,
             count,
             wanted,
             wanted_count,
             slots,
             done,
             user_data| {
                let done = done.ok_or_else(|| Error::invalid("the callback is null"))?;
                let (session, canceller) = (get(session)?.clone(), canceller_of(options));
                let (inputs, outputs) = ((names, values, count), (wanted, slots, wanted_count));
                let sent = Sent((Call { session, canceller, inputs, outputs }, slots, user_data));
                let started = std::thread::Builder::new().spawn(move || {
                    let (call, slots, user_data) = sent.receive();
                    let result = call.run();
                    let count = if result.is_ok() { wanted_count } else { 0 };
                    done(user_data, slots, count, into_status(result));
                });
                started
                    .map(drop)
                    .map_err(|e| Error::new(ORT_FAIL, format!("no thread started: {e}")))
            },
        );
    }
}
