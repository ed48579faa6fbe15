//! Where a model and its external data come from.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::{Component, Path, PathBuf};

use ort_sys::OrtErrorCode::*;
use tenon_sys as sys;

use crate::identity::Identity;
use crate::status::{Error, Result};
use crate::tenon::{Context, Owned};

pub const FOLDER_ENTRY: &CStr = c"session.model_external_initializers_file_folder_path";

pub enum Origin<'a> {
    File(PathBuf),
    Memory(Cow<'a, [u8]>),
}

pub struct Source<'a> {
    pub origin: Origin<'a>,
    /// External data by its location. What is not here is in the folder.
    pub files: Vec<(PathBuf, Cow<'a, [u8]>)>,
    /// In place of the model's own.
    pub folder: Option<PathBuf>,
}

fn keep(bytes: &[u8]) -> Result<Cow<'static, [u8]>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(bytes.len()).map_err(|error| Error::new(ORT_FAIL, error.to_string()))?;
    copy.extend(bytes);
    Ok(copy.into())
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|error| Error::invalid(format!("{path:?}: {error}")))
}

impl Source<'_> {
    /// The same, independent of the caller's memory and working folder.
    pub fn retained(&self) -> Result<Source<'static>> {
        let origin = match &self.origin {
            Origin::File(path) => Origin::File(absolute(path)?),
            Origin::Memory(bytes) => Origin::Memory(keep(bytes)?),
        };
        let files = self.files.iter().map(|(name, bytes)| Ok((name.clone(), keep(bytes)?)));
        let folder = self.folder.as_deref().map(absolute).transpose()?;
        Ok(Source { origin, files: files.collect::<Result<_>>()?, folder })
    }

    /// # Safety
    /// What the options point to is live.
    pub unsafe fn load(
        &self,
        context: &Context,
        mut options: sys::tenon_model_options,
    ) -> Result<Owned<sys::tenon_model>> {
        if let Origin::Memory(bytes) = &self.origin
            && let Some(identity) = Identity::read(bytes)
        {
            // SAFETY: the caller's promise.
            return unsafe { identity.load(context, &options) };
        }
        let mut resolver = Resolver { source: self, file: Vec::new(), failure: None };
        let is_plain_file = matches!(self.origin, Origin::File(_)) && self.files.is_empty();
        if !is_plain_file || self.folder.is_some() {
            options.resolver = Some(Resolver::call);
            options.resolver_user_data = (&raw mut resolver).cast();
        }
        let context = context.raw();
        let mut status = sys::TENON_OK;
        // SAFETY: the caller's promise, and the resolver outlives the load.
        let loaded = unsafe {
            Owned::new(sys::tenon_model_release, |out| {
                status = match &self.origin {
                    Origin::File(path) => {
                        let path = CString::new(path.as_os_str().as_encoded_bytes());
                        sys::tenon_model_load(
                            context,
                            path.unwrap_or_default().as_ptr(),
                            &options,
                            out,
                        )
                    }
                    Origin::Memory(bytes) => {
                        let (data, size) = (bytes.as_ptr().cast(), bytes.len());
                        sys::tenon_model_from_bytes(context, data, size, &options, out)
                    }
                };
                status
            })
        };
        loaded.map_err(|error| {
            let code = match status {
                sys::TENON_INVALID => ORT_INVALID_GRAPH,
                sys::TENON_NOT_FOUND => ORT_NO_SUCHFILE,
                sys::TENON_CANCELLED => ORT_MODEL_LOAD_CANCELED,
                _ => error.code,
            };
            let reason = resolver.failure.map(|reason| format!(": {reason}")).unwrap_or_default();
            Error::new(code, format!("{}{reason}", error.message.to_string_lossy()))
        })
    }
}

struct Resolver<'a> {
    source: &'a Source<'a>,
    file: Vec<u8>,
    failure: Option<String>,
}

fn plain(path: &Path) -> impl Iterator<Item = Component<'_>> {
    path.components().filter(|&part| part != Component::CurDir)
}

impl Resolver<'_> {
    fn resolve(&mut self, location: &Path) -> std::result::Result<&[u8], String> {
        let source = self.source;
        if let Some(found) = source.files.iter().rfind(|file| plain(&file.0).eq(plain(location))) {
            return Ok(&found.1);
        }
        let folder = match (&source.folder, &source.origin) {
            (Some(folder), _) => folder,
            (None, Origin::File(path)) => path.parent().unwrap_or(path),
            _ => return Err(format!("give it from memory, or set the entry {FOLDER_ENTRY:?}")),
        };
        let path = folder.join(location);
        // Reading a device or a pipe might never end.
        if path.exists() && !path.is_file() {
            return Err(format!("{path:?} is not a regular file"));
        }
        self.file = Vec::new();
        self.file = std::fs::read(&path).map_err(|error| format!("{path:?}: {error}"))?;
        Ok(&self.file)
    }

    unsafe extern "C" fn call(
        this: *mut c_void,
        location: *const c_char,
        data: *mut *const c_void,
        size: *mut usize,
    ) -> sys::tenon_status {
        // SAFETY: `load` gave this pointer, and Tenon's are valid during the call.
        unsafe {
            let this = &mut *this.cast::<Self>();
            match this.resolve(Path::new(&*CStr::from_ptr(location).to_string_lossy())) {
                Ok(bytes) => (*data, *size) = (bytes.as_ptr().cast(), bytes.len()),
                Err(reason) => {
                    this.failure = Some(reason);
                    return sys::TENON_NOT_FOUND;
                }
            }
        }
        sys::TENON_OK
    }
}
