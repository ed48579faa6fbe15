//! Reading tensors from .npy, ONNX .pb and image files, and writing .npy files.

mod npy;
mod picture;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::DynamicImage;
use tenon::Tensor;

pub use self::picture::{is_deep, to_tensor as picture_to_tensor};

pub enum Data {
    Tensor(Box<Tensor>),
    /// Upright, and not yet laid out for whatever takes it.
    Picture(DynamicImage),
}

/// Tells the format by the content, since names often lie.
pub fn read(path: &Path) -> Result<Data> {
    let decode = |bytes: Vec<u8>| {
        ensure!(!bytes.is_empty(), "the file is empty");
        ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a zip or .npz archive; pass one .npy");
        ensure!(
            !bytes.starts_with(b"version https://git-lfs"),
            "it is a Git LFS pointer; fetch the real file with `git lfs pull`"
        );
        if bytes.starts_with(npy::MAGIC) {
            Ok(Data::Tensor(npy::decode(&bytes)?.into()))
        } else if let Ok(format) = image::guess_format(&bytes) {
            picture::decode(&bytes, format).map(Data::Picture)
        } else {
            let tensor = Tensor::from_onnx(&bytes);
            Ok(Data::Tensor(tensor.context("it is not .npy, JPEG, PNG or an ONNX tensor")?.into()))
        }
    };
    let data = fs::read(path).map_err(Into::into).and_then(decode);
    data.with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a .npy file, or a PNG or JPEG if the name says so.
pub fn write(path: &Path, tensor: &Tensor) -> Result<()> {
    let bytes = match image::ImageFormat::from_path(path) {
        Ok(format) => picture::encode(tensor, format),
        Err(_) => npy::encode(tensor),
    };
    let written = bytes.and_then(|bytes| Ok(replace(path, &bytes)?));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// A reader sees the old file or the new one, and a failure keeps the old one.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link is followed, and a device or pipe is written to, not replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let permissions = match fs::metadata(&path) {
        Ok(metadata) if !metadata.is_file() => return fs::write(path, bytes),
        Ok(metadata) => Some(metadata.permissions()),
        Err(_) => None,
    };
    let folder = path.parent().unwrap_or(Path::new("."));
    // Not private, as a temporary file would be.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// A distinct NAME.npy for each name. One that needs no change keeps its own.
pub fn npy_names(names: &[&str]) -> Vec<PathBuf> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let mut taken: HashSet<_> = names.iter().map(|name| name.to_string()).collect();
    let file_name = |name: &&str| {
        let plain = name.replace(|c| !is_plain(c), "_");
        let mut stem = plain.clone();
        let mut number = 1;
        while plain != *name && !taken.insert(stem.clone()) {
            number += 1;
            stem = format!("{plain}_{number}");
        }
        format!("{stem}.npy").into()
    };
    names.iter().map(file_name).collect()
}
