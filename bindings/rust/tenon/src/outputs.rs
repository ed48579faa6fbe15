//! What a run gives back.

use std::ffi::CStr;

use crate::{Error, ErrorKind, Port, Result, Tensor, ffi};

/// A run's outputs, in the model's order. They own their memory and outlive the Runner.
#[derive(Debug)]
pub struct Outputs<T = Tensor>(Vec<(String, T)>);

impl<T> Outputs<T> {
    pub(crate) fn take_all(ports: &[Port], take: impl Fn(&CStr) -> Result<T>) -> Result<Self> {
        let mut outputs = Self(Vec::new());
        for port in ports {
            // A file may list an output twice.
            if outputs.iter().all(|(name, _)| name != port.name) {
                outputs.0.push((port.name.clone(), take(&ffi::c_string(&port.name)?)?));
            }
        }
        Ok(outputs)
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
