//! A model's inputs: read from files and fitted to its declarations, or generated.

mod generate;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::DynamicImage;
use tenon::{DType, Dim, Graph, Model, ModelBuilder, Port, Quantization, Tensor, View, ops};

use crate::files::{self, Data};
use crate::options::BadUsage;
use crate::preset::Preset;
use crate::print;

#[derive(clap::Args)]
pub struct ModelArgs {
    /// An ONNX or TensorFlow Lite file
    pub model: PathBuf,
    /// A .npy, ONNX .pb, JPEG or PNG file; NAME= may be left out for a model with one input
    #[arg(long = "input", value_name = "NAME=FILE")]
    inputs: Vec<String>,
    /// How to prepare an image
    #[arg(long)]
    preset: Option<Preset>,
}

pub struct Inputs(Vec<(String, Tensor)>);

impl Inputs {
    pub fn views(&self) -> impl Iterator<Item = (&str, View<'_>)> {
        self.0.iter().map(|(name, tensor)| (name.as_str(), tensor.view()))
    }
}

impl ModelArgs {
    pub fn load(&self, builder: ModelBuilder) -> Result<Model> {
        self.with_fed_initializers(builder, |builder| builder.load(&self.model))
    }

    /// From the graph that was read from the same file.
    pub fn compile(&self, builder: ModelBuilder, graph: &Graph) -> Result<Model> {
        self.with_fed_initializers(builder, |builder| builder.compile(graph))
    }

    /// Only a loaded model tells which names are initializers, so feeding one takes a second load.
    fn with_fed_initializers(
        &self,
        builder: ModelBuilder,
        load: impl Fn(&ModelBuilder) -> tenon::Result<Model>,
    ) -> Result<Model> {
        let model = load(&builder)?;
        let is_fed = |port: &&Port| self.inputs.iter().any(|input| file_for(port, input).is_some());
        let fed = model.overridable_inputs().iter().filter(is_fed);
        let fed: Vec<_> = fed.map(|port| port.name.clone()).collect();
        if fed.is_empty() {
            return Ok(model);
        }
        drop(model);
        Ok(load(&fed.iter().fold(builder, |builder, name| builder.overridable_input(name)))?)
    }

    /// The inputs that were given. The Runner names any that is missing.
    pub fn read(&self, model: &Model) -> Result<Inputs> {
        let mut inputs: Vec<(String, Tensor)> = Vec::new();
        for argument in &self.inputs {
            let (port, path) = find_port(argument, model)?;
            if inputs.iter().any(|(name, _)| *name == port.name) {
                bail!(BadUsage(format!("input {:?} is given twice", port.name)));
            }
            let tensor = match (files::read(path)?, self.preset) {
                (Data::Tensor(tensor), _) => narrow(*tensor, port)?,
                (Data::Picture(picture), Some(preset)) => prepare(picture, preset, port)?,
                (Data::Picture(picture), None) => fit_picture(picture, port)?,
            };
            inputs.push((port.name.clone(), tensor));
        }
        Ok(Inputs(inputs))
    }

    pub fn read_or_generate(&self, model: &Model) -> Result<Inputs> {
        let mut inputs = self.read(model)?;
        for (seed, port) in model.inputs().iter().enumerate() {
            if inputs.views().all(|(name, _)| name != port.name) {
                let tensor = generate::input(port, seed as u64)?;
                let (name, shape) = (&port.name, print::shape(&tensor.shape()));
                note!("note: generated {name} as {} {shape}", tensor.dtype());
                inputs.0.push((name.clone(), tensor));
            }
        }
        Ok(inputs)
    }
}

fn file_for<'a>(port: &Port, argument: &'a str) -> Option<&'a Path> {
    Some(Path::new(argument.strip_prefix(&port.name)?.strip_prefix('=')?))
}

/// Both a name and a path may hold `=`, so the model's names decide where an argument splits.
fn find_port<'a>(argument: &'a str, model: &'a Model) -> Result<(&'a Port, &'a Path)> {
    let ports = model.inputs();
    let named = ports.iter().filter_map(|port| Some((port, file_for(port, argument)?)));
    let has_default = |port: &Port| model.overridable_inputs().iter().any(|p| p.name == port.name);
    let needed: Vec<_> = ports.iter().filter(|port| !has_default(port)).collect();
    let names: Vec<_> = ports.iter().map(|port| &port.name).collect();
    match (named.max_by_key(|(port, _)| port.name.len()), &*needed, argument.split_once('=')) {
        (Some(found), ..) => Ok(found),
        (None, &[only], split) if split.is_none() || Path::new(argument).exists() => {
            Ok((only, Path::new(argument)))
        }
        (None, _, Some((name, _))) => bail!("no input is named {name:?}; the model has {names:?}"),
        (None, _, None) => bail!(BadUsage(format!("expected --input NAME=FILE for {names:?}"))),
    }
}

/// NumPy makes 64-bit data by default, and on Windows 32-bit integers, and has no bf16. Any other
/// mismatch is more likely a wrong file, and is left for the Runner to refuse.
fn narrow(tensor: Tensor, port: &Port) -> Result<Tensor> {
    let (name, from) = (&port.name, tensor.dtype());
    let to = match (from, port.dtype) {
        (DType::F64, Some(to @ DType::F32))
        | (DType::F64 | DType::F32, Some(to @ DType::BF16))
        | (DType::I32, Some(to @ DType::I64)) => to,
        (DType::I64, Some(to @ DType::I32)) => {
            let misfit = tensor.as_slice::<i64>()?.iter().find(|&&v| i32::try_from(v).is_err());
            if let Some(value) = misfit {
                bail!("input {name:?} takes i32, which cannot hold {value}");
            }
            to
        }
        _ => return Ok(tensor),
    };
    note!("note: converted {name} from {from} to {to}");
    convert(tensor, port)
}

fn convert(tensor: Tensor, port: &Port) -> Result<Tensor> {
    match port.dtype {
        Some(dtype) if dtype != tensor.dtype() && dtype.is_float() == tensor.dtype().is_float() => {
            Ok(ops::cast(&tensor, dtype)?)
        }
        _ => Ok(tensor),
    }
}

fn prepare(picture: DynamicImage, preset: Preset, port: &Port) -> Result<Tensor> {
    let fixed = |axis: usize| match port.shape.as_ref().and_then(|dims| dims.get(axis)) {
        Some(Dim::Fixed(length)) => Some(*length),
        _ => None,
    };
    let channels_last = fixed(3) == Some(3) && fixed(1) != Some(3);
    // A preset gives real values with the channels first.
    let mut image =
        preset.apply(picture, if channels_last { [2, 1] } else { [3, 2] }.map(fixed))?;
    if channels_last {
        image = Tensor::from_view(image.view().permuted([0, 2, 3, 1])?)?;
    }
    let Some((Quantization { scale, zero_point }, dtype)) = port.quantization.zip(port.dtype)
    else {
        return convert(image, port);
    };
    for value in image.as_mut_slice::<f32>()? {
        *value = (*value / scale).round() + zero_point as f32;
    }
    // The cast saturates.
    Ok(ops::cast(&image, dtype)?)
}

/// Lays pixels out as the input's shape suggests. Floats run from 0 to 1.
fn fit_picture(picture: DynamicImage, port: &Port) -> Result<Tensor> {
    let name = &port.name;
    let channels = |axis| match port.shape.as_deref() {
        Some(dims @ [_, _, _, _]) => dims.get(axis).and_then(|dim: &Dim| match dim {
            Dim::Fixed(channels @ (1 | 3 | 4)) => Some(*channels),
            _ => None,
        }),
        _ => None,
    };
    let count = channels(1).or(channels(3)).with_context(|| {
        format!("an image needs four axes with 1, 3 or 4 channels, which input {name:?} lacks")
    })?;
    let dtype = port.dtype.unwrap_or(DType::U8);
    let deep = files::is_deep(&picture);
    let has_bytes = matches!(dtype, DType::U8 | DType::I8);
    if deep && has_bytes {
        note!("note: rounded {name} from 16 bits to 8");
    }
    let deep = dtype == DType::U16 || (deep && !has_bytes);
    let pixels = files::picture_to_tensor(&match (count, deep) {
        (1, false) => picture.into_luma8().into(),
        (3, false) => picture.into_rgb8().into(),
        (_, false) => picture.into_rgba8().into(),
        (1, true) => picture.into_luma16().into(),
        (3, true) => picture.into_rgb16().into(),
        (_, true) => picture.into_rgba16().into(),
    })?;
    let axes = if channels(1).is_some() { [0, 3, 1, 2] } else { [0, 1, 2, 3] };
    let pixels = Tensor::from_view(pixels.view().permuted(axes)?)?;
    if dtype == pixels.dtype() {
        return Ok(pixels);
    }
    if dtype == DType::I8 && port.quantization.is_some() {
        note!("note: spread the pixels of {name} over its codes, from -128 to 127");
        let codes = Vec::from_iter(pixels.as_bytes().iter().map(|pixel| pixel ^ 0x80));
        return Ok(Tensor::from_bytes(dtype, pixels.shape(), &codes)?);
    }
    ensure!(dtype.is_float(), "an image gives u8, u16 or floats, but input {name:?} takes {dtype}");
    note!("note: scaled {name} to 0..1; --preset also resizes and normalises");
    let white = if deep { f32::from(u16::MAX) } else { f32::from(u8::MAX) };
    let mut scaled = ops::cast(&pixels, DType::F32)?;
    scaled.as_mut_slice::<f32>()?.iter_mut().for_each(|code| *code /= white);
    convert(scaled, port)
}
