//! State that a Runner carries from run to run.

use tenon_sys as sys;

use crate::error::check;
use crate::{Result, Runner, View, ffi};

/// The options of [`Runner::keep_state`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct StateOptions {
    pairs: Vec<(String, String)>,
    capacity: usize,
}

impl StateOptions {
    /// Pairs by their usual names, and no capacity, which suits state that does not grow.
    pub fn new() -> Self {
        Self::default()
    }

    /// The positions that a cache has room for. A run that would go past them fails as
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded).
    pub fn capacity(self, capacity: usize) -> Self {
        Self { capacity, ..self }
    }

    /// Makes an output the next run's input. With any such pair, none is looked for by name.
    pub fn pair(mut self, input: &str, output: &str) -> Self {
        self.pairs.push((input.into(), output.into()));
        self
    }
}

impl Runner {
    /// Carries outputs over to inputs, such as `present.0.key` to `past_key_values.0.key`, or
    /// `stateN` to `state`. Runs then neither take nor give those. State starts empty, or as zeros
    /// where its shape is fixed, and a run that fails leaves it as it was.
    ///
    /// ```no_run
    /// # fn main() -> tenon::Result<()> {
    /// use tenon::{Model, StateOptions, View};
    ///
    /// let mut runner = Model::builder().last_logits(true).load("model.onnx")?.runner()?;
    /// runner.keep_state(&StateOptions::new().capacity(2048))?;
    /// let ones = [1i64; 2048];
    /// for tokens in [&[504i64, 3575, 282][..], &[4649]] {
    ///     let total = runner.state_len()? + tokens.len();
    ///     runner.run_retained([
    ///         ("input_ids", View::new(tokens, [1, tokens.len()])?),
    ///         ("attention_mask", View::new(&ones[..total], [1, total])?),
    ///     ])?;
    /// }
    /// # Ok(()) }
    /// ```
    pub fn keep_state(&mut self, options: &StateOptions) -> Result<()> {
        let names: Vec<_> = options.pairs.iter().flat_map(|(a, b)| [a, b]).collect();
        let names = ffi::c_strings(&names)?;
        let pairs: Vec<_> = (names.chunks(2))
            .map(|pair| sys::tenon_state_pair { input: pair[0].as_ptr(), output: pair[1].as_ptr() })
            .collect();
        let options = sized!(tenon_state_options {
            pairs: pairs.as_ptr(),
            pair_count: pairs.len(),
            capacity: options.capacity,
        });
        // SAFETY: the pairs and their names outlive the call.
        check(unsafe { sys::tenon_runner_keep_state(self.handle.get_mut(), &options) })
    }

    /// Back to the start, where the batch may change. The memory stays.
    pub fn reset_state(&mut self) -> Result<()> {
        // SAFETY: the handle is live, and no state is borrowed.
        check(unsafe { sys::tenon_runner_reset_state(self.handle.get_mut()) })
    }

    /// Keeps the first positions of each cache. A cross-attention cache stays whole. Recurrent state
    /// has no positions, so a Runner that has any refuses.
    pub fn truncate_state(&mut self, len: usize) -> Result<()> {
        // SAFETY: the handle is live, and no state is borrowed.
        check(unsafe { sys::tenon_runner_truncate_state(self.handle.get_mut(), len) })
    }

    /// The positions in the caches that grow.
    pub fn state_len(&self) -> Result<usize> {
        Ok(self.describe_state()?.length)
    }

    /// The name of each input that is carried, and of its output. Empty if no state is kept.
    pub fn state_pairs(&self) -> Result<Vec<(String, String)>> {
        let read = |index| {
            let mut pair = sys::tenon_state_pair::default();
            // SAFETY: the call checks the index, and the names live as long as the Runner.
            unsafe {
                check(sys::tenon_runner_state_pair(self.handle.get(), index, &mut pair))?;
                Ok((ffi::copy_text(pair.input), ffi::copy_text(pair.output)))
            }
        };
        (0..self.describe_state()?.pair_count).map(read).collect()
    }

    /// The state for the input of that name. It may have gaps, and is f32 for a half-precision cache.
    pub fn state(&self, name: &str) -> Result<View<'_>> {
        let name = ffi::c_string(name)?;
        let mut raw = sys::tenon_view::default();
        // SAFETY: the name ends in NUL.
        check(unsafe { sys::tenon_runner_get_state(self.handle.get(), name.as_ptr(), &mut raw) })?;
        // SAFETY: the memory is the Runner's own, and only a call on `&mut self` changes it.
        Ok(unsafe { View::from_raw(raw) })
    }

    /// Replaces it by a copy of the value, which has the input's dtype or the state's.
    pub fn set_state<'a>(&mut self, name: &str, value: impl Into<View<'a>>) -> Result<()> {
        let (name, value) = (ffi::c_string(name)?, value.into());
        // SAFETY: the name ends in NUL, and the view is borrowed for the call.
        check(unsafe {
            sys::tenon_runner_set_state(self.handle.get_mut(), name.as_ptr(), &value.raw)
        })
    }

    /// The outputs that a run gives.
    pub(crate) fn given_outputs(&self) -> Result<Vec<String>> {
        let pairs = self.state_pairs()?;
        let names = self.model().outputs().iter().map(|port| &port.name);
        Ok(names.filter(|&name| pairs.iter().all(|pair| pair.1 != *name)).cloned().collect())
    }

    fn describe_state(&self) -> Result<sys::tenon_state_info> {
        let mut info = sized!(tenon_state_info);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_runner_describe_state(self.handle.get(), &mut info) })?;
        Ok(info)
    }
}
