//! The name-and-attributes door to every operator.

use tenon_sys as sys;

use crate::handle::Handle;
use crate::{Attribute, Attributes, Context, Op, Policy, Result, View, catalog, ffi, policy};

/// The options of an [`Op`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpBuilder<'a> {
    name: String,
    attributes: Attributes,
    context: Context,
    policy: Option<Policy>,
    threads: usize,
    constants: Vec<View<'a>>,
    keep_weights: bool,
    output_count: Option<usize>,
}

impl Op {
    /// Starts an op. [`catalog`] lists the names.
    pub fn builder<'a>(name: &str) -> OpBuilder<'a> {
        OpBuilder { name: name.into(), ..Default::default() }
    }
}

impl<'a> OpBuilder<'a> {
    /// Sets an attribute.
    pub fn attribute(self, name: &str, value: impl Into<Attribute>) -> Self {
        Self { attributes: self.attributes.with(name, value), ..self }
    }

    /// Sets several, such as those of an option struct from [`ops`](crate::ops).
    pub fn attributes(self, attributes: impl Into<Attributes>) -> Self {
        Self { attributes: self.attributes.merged(attributes.into()), ..self }
    }

    /// The context to run in.
    pub fn context(self, context: &Context) -> Self {
        Self { context: context.clone(), ..self }
    }

    /// Replaces the context's policy.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// Capped by the context. 1 means the calling thread alone.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Inputs that never change, by position, with [`View::absent`] at the others. They are copied
    /// or packed once. Later calls pass an absent view there, or end their inputs early.
    pub fn constants(self, constants: &[View<'a>]) -> Self {
        Self { constants: constants.into(), ..self }
    }

    /// Makes constants of those `inputs` that the operator's fastest algorithms pack, and leaves
    /// absent views in their place.
    pub fn take_weights(self, inputs: &mut [View<'a>]) -> Result<Self> {
        let operands = self.described()?.map(|operator| operator.inputs).unwrap_or_default();
        let constants = inputs.iter_mut().zip(operands).map(|(input, operand)| {
            if operand.weight { std::mem::replace(input, View::absent()) } else { View::absent() }
        });
        Ok(Self { constants: constants.collect(), ..self })
    }

    /// Keeps the constants beside their packed form, which listing, tuning and checking need.
    pub fn keep_weights(self, keep_weights: bool) -> Self {
        Self { keep_weights, ..self }
    }

    /// How many outputs [`Op::run`] gives. By default, those that are not optional, or one for an
    /// operator of the user's.
    pub fn output_count(self, count: usize) -> Self {
        Self { output_count: Some(count), ..self }
    }

    /// Makes the op. An unknown or mistyped attribute is refused, with the valid ones listed.
    pub fn build(&self) -> Result<Op> {
        let name = ffi::c_string(&self.name)?;
        let create = |attributes: &[sys::tenon_attribute], policy| {
            let options = sized!(tenon_op_options {
                threads: ffi::thread_count(self.threads),
                policy: policy,
                constants: View::raw_array(&self.constants),
                constant_count: self.constants.len(),
                keep_weights: self.keep_weights.into(),
            });
            let (list, count) = (attributes.as_ptr(), attributes.len());
            // SAFETY: all arguments outlive the call, which makes an op that depends on none.
            unsafe {
                Handle::create(sys::tenon_op_release, |out| {
                    sys::tenon_op_create(
                        self.context.raw(),
                        name.as_ptr(),
                        list,
                        count,
                        &options,
                        out,
                    )
                })
            }
        };
        let handle = self.attributes.with_raw(|attributes| {
            policy::with_raw(self.policy.as_ref(), |policy| create(attributes, policy))
        })?;
        let output_count = match self.output_count {
            Some(count) => count,
            None => {
                self.described()?.map_or(1, |op| op.outputs.iter().filter(|o| !o.optional).count())
            }
        };
        Ok(Op { handle, context: self.context.clone(), output_count })
    }

    /// The catalog lacks the user's operators.
    fn described(&self) -> Result<Option<catalog::Operator>> {
        match catalog::describe(&self.name) {
            Err(error) if error.kind() == crate::ErrorKind::NotFound => Ok(None),
            found => found.map(Some),
        }
    }
}
