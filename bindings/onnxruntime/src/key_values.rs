//! Pairs of strings: `OrtKeyValuePairs`, and the entries of options.

use std::ffi::{CStr, CString, c_char};

use ort_sys::{OrtApi, OrtKeyValuePairs};

use crate::pointers::*;
use crate::table::*;

#[derive(Clone, Default)]
pub struct KeyValues(pub Vec<(CString, CString)>);

impl KeyValues {
    pub fn get(&self, key: &CStr) -> Option<&CStr> {
        self.0.iter().find(|pair| *pair.0 == *key).map(|pair| &*pair.1)
    }

    pub fn insert(&mut self, key: &CStr, value: &CStr) {
        let pair = (key.to_owned(), value.to_owned());
        self.remove(key);
        self.0.push(pair);
    }

    fn remove(&mut self, key: &CStr) {
        let key = key.to_owned(); // It may be the stored one.
        self.0.retain(|pair| pair.0 != key);
    }
}

/// The pairs, with the two arrays in which C reads them.
#[derive(Default)]
pub struct Listed {
    pairs: KeyValues,
    keys: Vec<*const c_char>,
    values: Vec<*const c_char>,
}

impl Listed {
    fn change(&mut self, change: impl FnOnce(&mut KeyValues)) {
        change(&mut self.pairs);
        let pointers = self.pairs.0.iter().map(|(key, value)| (key.as_ptr(), value.as_ptr()));
        (self.keys, self.values) = pointers.unzip();
    }
}

impl From<&KeyValues> for Listed {
    fn from(pairs: &KeyValues) -> Self {
        let mut listed = Self::default();
        listed.change(|own| own.clone_from(pairs));
        listed
    }
}

impl Handle for OrtKeyValuePairs {
    type Object = Listed;
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation. These entries have no way to report a null pointer.
    unsafe {
        api.CreateKeyValuePairs.set(|out| _ = give(out, Listed::default()));
        api.AddKeyValuePair.set(|listed, key, value| {
            if let (Ok(listed), Ok(key), Ok(value)) = (get_mut(listed), text(key), text(value)) {
                listed.change(|pairs| pairs.insert(key, value));
            }
        });
        api.RemoveKeyValuePair.set(|listed, key| {
            if let (Ok(listed), Ok(key)) = (get_mut(listed), text(key)) {
                listed.change(|pairs| pairs.remove(key));
            }
        });
        api.GetKeyValue.set(|listed, key| {
            let value = get(listed).ok().zip(text(key).ok()).and_then(|(l, key)| l.pairs.get(key));
            value.map_or(std::ptr::null(), CStr::as_ptr)
        });
        api.GetKeyValuePairs.set(|listed, keys, values, count| {
            if let Ok(listed) = get(listed) {
                _ = put(keys, listed.keys.as_ptr());
                _ = put(values, listed.values.as_ptr());
                _ = put(count, listed.keys.len());
            }
        });
        api.ReleaseKeyValuePairs.set(|listed| release(listed));
    }
}
