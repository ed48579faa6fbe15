//! `OrtModelMetadata`: what a model says about itself.

use std::ffi::{CString, c_char};
use std::{mem, ptr};

use ort_sys::{OrtApi, OrtModelMetadata};
use tenon_sys as sys;

use crate::allocator::{Block, give_text};
use crate::key_values::KeyValues;
use crate::model::Model;
use crate::pointers::*;
use crate::status::Result;
use crate::table::*;
use crate::tenon::{check, copy_text};

pub struct Metadata {
    producer: CString,
    description: CString,
    domain: CString,
    graph_name: CString,
    graph_description: CString,
    version: i64,
    entries: KeyValues,
}

impl Handle for OrtModelMetadata {
    type Object = Metadata;
}

fn read(model: &Model) -> Result<Metadata> {
    let info = model.describe()?;
    let mut entries = KeyValues::default();
    // SAFETY: the strings last as long as the model.
    unsafe {
        for index in 0..info.metadata_count {
            let (mut key, mut value) = (ptr::null(), ptr::null());
            check(sys::tenon_model_metadata(model.handle.raw(), index, &mut key, &mut value))?;
            entries.insert(text(key)?, text(value)?);
        }
        Ok(Metadata {
            producer: copy_text(info.producer),
            description: copy_text(info.description),
            domain: copy_text(info.domain),
            graph_name: copy_text(info.graph_name),
            graph_description: copy_text(info.graph_description),
            version: info.version,
            entries,
        })
    }
}

macro_rules! texts {
    ($api:ident: $($entry:ident => $field:ident),* $(,)?) => {
        $($api.$entry.set(|about, allocator, out| give_text(allocator, &get(about)?.$field, out));)*
    };
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.SessionGetModelMetadata.set(|session, out| give(out, read(&get(session)?.model)?));
        api.ReleaseModelMetadata.set(|about| release(about));
        texts!(api:
            ModelMetadataGetDescription => description,
            ModelMetadataGetDomain => domain,
            ModelMetadataGetGraphDescription => graph_description,
            ModelMetadataGetGraphName => graph_name,
            ModelMetadataGetProducerName => producer,
        );
        api.ModelMetadataGetVersion.set(|about, out| put(out, get(about)?.version));
        api.ModelMetadataLookupCustomMetadataMap.set(|about, allocator, key, out| {
            match get(about)?.entries.get(text(key)?) {
                Some(value) => give_text(allocator, value, out),
                None => put(out, ptr::null_mut()),
            }
        });
        api.ModelMetadataGetCustomMetadataMapKeys.set(|about, allocator, out, count| {
            let pairs = get(about)?.entries.0.iter();
            let keys = pairs.map(|(key, _)| Block::copy_of(allocator, key.to_bytes_with_nul()));
            let keys = keys.collect::<Result<Vec<_>>>()?;
            let pointers: Vec<*mut c_char> = keys.iter().map(|key| key.data.cast()).collect();
            put(count, keys.len() as i64)?;
            Block::copy_of(allocator, &pointers)?.give(out)?;
            keys.into_iter().for_each(mem::forget);
            Ok(())
        });
    }
}
