//! `OrtIoBinding`: inputs and outputs that stay bound from run to run.

use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex};

use ort_sys::{OrtApi, OrtIoBinding, OrtValue};

use crate::allocator::Block;
use crate::pointers::*;
use crate::run::run;
use crate::run_options::canceller_of;
use crate::session::Session;
use crate::status::Result;
use crate::table::*;
use crate::tensor::Tensor;
use crate::value::Value;

struct Output {
    /// Without one, each run makes a new value.
    target: Option<Arc<Tensor>>,
    latest: Value,
}

pub struct Binding {
    session: Arc<Session>,
    inputs: Vec<(CString, Value)>,
    outputs: Vec<(CString, Output)>,
}

/// A run takes it as const, and changes it.
impl Handle for OrtIoBinding {
    type Object = Mutex<Binding>;
}

/// A name that is bound again keeps its place.
fn bind<T>(bound: &mut Vec<(CString, T)>, name: &CStr, value: T) {
    match bound.iter_mut().find(|entry| *entry.0 == *name) {
        Some(entry) => entry.1 = value,
        None => bound.push((name.to_owned(), value)),
    }
}

impl Binding {
    fn bind_output(&mut self, name: &CStr, target: Option<Arc<Tensor>>) -> Result<()> {
        self.session.require_output(name)?;
        let latest = target.clone().map_or(Value::Absent, Value::Tensor);
        bind(&mut self.outputs, name, Output { target, latest });
        Ok(())
    }
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.CreateIoBinding.set(|session, out| {
            let session = get(session)?.clone();
            give(out, Mutex::new(Binding { session, inputs: vec![], outputs: vec![] }))
        });
        api.ReleaseIoBinding.set(|binding| release(binding));
        api.BindInput.set(|binding, name, value| {
            let (mut binding, name) = (lock(get(binding)?), text(name)?);
            binding.session.require_input(name)?;
            bind(&mut binding.inputs, name, get(value)?.clone());
            Ok(())
        });
        api.BindOutput.set(|binding, name, value| {
            lock(get(binding)?).bind_output(text(name)?, Some(get(value)?.tensor()?.clone()))
        });
        api.BindOutputToDevice
            .set(|binding, name, _| lock(get(binding)?).bind_output(text(name)?, None));
        api.ClearBoundInputs.set(|binding| _ = get(binding).map(|b| lock(b).inputs.clear()));
        api.ClearBoundOutputs.set(|binding| _ = get(binding).map(|b| lock(b).outputs.clear()));

        api.RunWithBinding.set(|session, options, binding| {
            let binding = &mut *lock(get(binding)?);
            let inputs = binding.inputs.iter().map(|(name, value)| (&**name, value));
            let wanted = binding.outputs.iter().map(|(name, out)| (&**name, out.target.as_ref()));
            let (inputs, wanted): (Vec<_>, Vec<_>) = (inputs.collect(), wanted.collect());
            let values = run(get(session)?, canceller_of(options), &inputs, &wanted)?;
            binding.outputs.iter_mut().zip(values).for_each(|(out, value)| out.1.latest = value);
            Ok(())
        });
        api.GetBoundOutputNames.set(|binding, allocator, joined, lengths, count| {
            let binding = lock(get(binding)?);
            let names: Vec<_> = binding.outputs.iter().map(|entry| entry.0.to_bytes()).collect();
            let sizes: Vec<_> = names.iter().map(|name| name.len()).collect();
            let (all, sizes) =
                (Block::copy_of(allocator, &names.concat())?, Block::copy_of(allocator, &sizes)?);
            put(count, names.len())?;
            all.give(joined)?;
            sizes.give(lengths)
        });
        api.GetBoundOutputValues.set(|binding, allocator, out, count| {
            let outputs = &lock(get(binding)?).outputs;
            let block = Block::new(allocator, outputs.len() * size_of::<*mut OrtValue>())?;
            let slots = block.data.cast::<*mut OrtValue>();
            put(count, outputs.len())?;
            block.give(out)?;
            fill(slots, outputs.len(), outputs.iter().map(|out| new_handle(out.1.latest.clone())))
        });
    }
    accept_hints!(api: SynchronizeBoundInputs(_), SynchronizeBoundOutputs(_));
}
