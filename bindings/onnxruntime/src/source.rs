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

fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_encoded_bytes()).unwrap_or_default()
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
        let folder = match (&self.folder, &self.origin) {
            (Some(folder), _) => Some(c_path(folder)),
            (None, Origin::File(path)) => path.parent().map(c_path),
            (None, Origin::Memory(_)) => None,
        };
        options.data_folder = folder.as_ref().map_or(std::ptr::null(), |path| path.as_ptr());
        let mut resolver = Resolver { source: self, has_missed: false };
        options.resolver = Some(Resolver::call);
        options.resolver_user_data = (&raw mut resolver).cast();
        let context = context.raw();
        let mut status = sys::TENON_OK;
        // SAFETY: the caller's promise, and the resolver outlives the load.
        let loaded = unsafe {
            Owned::new(sys::tenon_model_release, |out| {
                status = match &self.origin {
                    Origin::File(path) => {
                        sys::tenon_model_load(context, c_path(path).as_ptr(), &options, out)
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
            let mut message = error.message.to_string_lossy().into_owned();
            if resolver.has_missed && folder.is_none() {
                message += &format!(": give it from memory, or set the entry {FOLDER_ENTRY:?}");
            }
            Error::new(code, message)
        })
    }
}

struct Resolver<'a> {
    source: &'a Source<'a>,
    has_missed: bool,
}

fn plain(path: &Path) -> impl Iterator<Item = Component<'_>> {
    path.components().filter(|&part| part != Component::CurDir)
}

impl Resolver<'_> {
    unsafe extern "C" fn call(
        this: *mut c_void,
        location: *const c_char,
        data: *mut *const c_void,
        size: *mut usize,
    ) -> sys::tenon_status {
        // SAFETY: `load` gave this pointer, and Tenon's are valid during the call.
        unsafe {
            let this = &mut *this.cast::<Self>();
            let location = CStr::from_ptr(location).to_string_lossy();
            let is_it = |name: &Path| plain(name).eq(plain(Path::new(&*location)));
            let Some((_, bytes)) = this.source.files.iter().rfind(|file| is_it(&file.0)) else {
                this.has_missed = true;
                return sys::TENON_NOT_FOUND;
            };
            (*data, *size) = (bytes.as_ptr().cast(), bytes.len());
        }
        sys::TENON_OK
    }
}
