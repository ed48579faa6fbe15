//! What a model's file says about itself.

use std::ptr;

use tenon_sys as sys;

use crate::error::check;
use crate::{Model, Result, ffi};

/// Empty or 0 where the file says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    /// The program that wrote the file.
    pub producer: String,
    /// That program's version.
    pub producer_version: String,
    /// The model's `doc_string`.
    pub description: String,
    /// The model's own version.
    pub version: i64,
    /// The model's own domain, such as `com.example`.
    pub domain: String,
    /// The name of its graph.
    pub graph_name: String,
    /// That graph's `doc_string`.
    pub graph_description: String,
    /// Its `metadata_props`, in the file's order.
    pub entries: Vec<(String, String)>,
}

impl Metadata {
    /// The value of the first entry with that key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.entries.iter().find(|(other, _)| other == key).map(|(_, value)| value.as_str())
    }
}

impl Model {
    /// A copy of what the file says about itself.
    pub fn metadata(&self) -> Result<Metadata> {
        let mut info = sized!(tenon_model_info);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_model_describe(self.raw(), &mut info) })?;
        // SAFETY: each string below is the model's, and lives as long as it does.
        let text = |text| unsafe { ffi::copy_text(text) };
        let entry = |index| {
            let (mut key, mut value) = (ptr::null(), ptr::null());
            // SAFETY: the call checks the index.
            check(unsafe { sys::tenon_model_metadata(self.raw(), index, &mut key, &mut value) })?;
            Ok((text(key), text(value)))
        };
        Ok(Metadata {
            producer: text(info.producer),
            producer_version: text(info.producer_version),
            description: text(info.description),
            version: info.version,
            domain: text(info.domain),
            graph_name: text(info.graph_name),
            graph_description: text(info.graph_description),
            entries: (0..info.metadata_count).map(entry).collect::<Result<_>>()?,
        })
    }
}
