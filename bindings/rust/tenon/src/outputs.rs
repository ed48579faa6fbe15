//! What a run gives back.

use std::collections::HashSet;
use std::ffi::CStr;

use crate::named_views::NamedViews;
use crate::{Error, ErrorKind, Result, Tensor, ffi};

/// A run's outputs, in the model's order. They own their memory and outlive the Runner.
#[derive(Debug)]
pub struct Outputs<T = Tensor>(Vec<(String, T)>);

impl<T> Outputs<T> {
    /// `lent` are the buffers of the latest `run_into`, whose outputs the Runner may not have.
    pub(crate) fn take_all(
        names: &[String],
        lent: &NamedViews,
        take: impl Fn(&CStr) -> Result<T>,
    ) -> Result<Self> {
        let mut outputs = Vec::new();
        // A file may list an output twice.
        let mut seen = HashSet::new();
        for name in names.iter().filter(|&name| seen.insert(name)) {
            match take(&ffi::c_string(name)?) {
                Ok(output) => outputs.push((name.clone(), output)),
                Err(error) if error.kind() == ErrorKind::Invalid && lent.contains(name) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Self(outputs))
    }

    /// The output of that name.
    pub fn get(&self, name: &str) -> Result<&T> {
        Ok(&self.0[self.position(name)?].1)
    }

    /// Moves the output of that name out.
    pub fn take(&mut self, name: &str) -> Result<T> {
        Ok(self.0.remove(self.position(name)?).1)
    }

    /// Each output and its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, output)| (name.as_str(), output))
    }

    fn position(&self, name: &str) -> Result<usize> {
        self.iter().position(|(other, _)| other == name).ok_or_else(|| {
            let names: Vec<_> = self.iter().map(|(name, _)| name).collect();
            Error::new(ErrorKind::NotFound, format!("no output is named {name:?} among {names:?}"))
        })
    }
}

impl<T> IntoIterator for Outputs<T> {
    type Item = (String, T);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
