//! What a run gives back.

use crate::{Error, ErrorKind, Result, Tensor};

/// A run's outputs, in the model's order. They own their memory and outlive the Runner.
#[derive(Debug)]
pub struct Outputs(pub(crate) Vec<(String, Tensor)>);

impl Outputs {
    /// The output of that name.
    pub fn get(&self, name: &str) -> Result<&Tensor> {
        Ok(&self.0[self.position(name)?].1)
    }

    /// Moves the output of that name out.
    pub fn take(&mut self, name: &str) -> Result<Tensor> {
        Ok(self.0.remove(self.position(name)?).1)
    }

    /// Each output and its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Tensor)> {
        self.0.iter().map(|(name, tensor)| (name.as_str(), tensor))
    }

    fn position(&self, name: &str) -> Result<usize> {
        self.iter().position(|(other, _)| other == name).ok_or_else(|| {
            let names: Vec<_> = self.iter().map(|(name, _)| name).collect();
            Error::new(ErrorKind::NotFound, format!("no output is named {name:?} among {names:?}"))
        })
    }
}

impl IntoIterator for Outputs {
    type Item = (String, Tensor);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
