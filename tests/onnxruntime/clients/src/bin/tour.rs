//! Goes through what `ort` offers, and prints what it sees, to be compared between engines.
//! It runs in a folder of the models that tour_models.py writes.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{fs, ptr, thread};

use ort::environment::Environment;
use ort::logging::LogLevel;
use ort::memory::{AllocationDevice, Allocator, AllocatorType, MemoryInfo, MemoryType};
use ort::session::builder::GraphOptimizationLevel;
use ort::session::{OutputSelector, RunOptions, Session};
use ort::value::{DynValue, Sequence, Tensor, TensorValueType};
use ort::{AsPointer, Result, inputs};

fn show(label: &str, value: impl Debug) {
    println!("{label}: {value:?}");
}

/// To three places, where the engines agree.
fn numbers(value: &DynValue) -> Result<(Vec<i64>, Vec<f32>)> {
    let (shape, data) = value.try_extract_tensor::<f32>()?;
    Ok((shape.to_vec(), data.iter().map(|x| (x * 1e3).round() / 1e3 + 0.).collect()))
}

fn rows(count: usize) -> Result<Tensor<f32>> {
    Tensor::from_array(([count, 3], (0..count * 3).map(|x| x as f32).collect::<Vec<_>>()))
}

fn code<T>(result: Result<T>) -> Option<ort::ErrorCode> {
    result.err().map(|error| error.code())
}

fn cpu() -> Result<MemoryInfo<'static>> {
    MemoryInfo::new(AllocationDevice::CPU, 0, AllocatorType::Device, MemoryType::Default)
}

fn open(environment: &Environment, name: &str) -> Result<Session> {
    Session::builder(environment)?.commit_from_file(format!("{name}.onnx"))
}

fn describe(environment: &Environment) -> Result<()> {
    for name in ["dense", "sequences", "cache"] {
        let session = open(environment, name)?;
        for port in session.inputs().iter().chain(session.outputs()) {
            show(port.name(), port.dtype());
        }
    }
    let session = open(environment, "dense")?;
    for each in session.overridable_initializers() {
        show(each.name(), each.dtype());
    }
    let about = session.metadata()?;
    show("about", (about.name(), about.producer(), about.domain(), about.version()));
    show("descriptions", (about.description(), about.graph_description()));
    show("custom", (about.custom_keys()?, about.custom("labels"), about.custom("absent")));
    let builder = Session::builder(environment)?;
    let fixed = builder.with_dimension_override("batch", 2)?.commit_from_file("dense.onnx")?;
    show("fixed", fixed.inputs()[0].dtype());
    Ok(())
}

fn load(environment: &Environment) -> Result<()> {
    let read = |name| fs::read(name).unwrap();
    let lines = Arc::new(AtomicUsize::new(0));
    let counted = lines.clone();
    let tuned = Session::builder(environment)?
        .with_intra_threads(2)?
        .with_inter_threads(1)?
        .with_optimization_level(GraphOptimizationLevel::Level1)?
        .with_memory_pattern(false)?
        .with_intra_op_spinning(false)?
        .with_deterministic_compute(true)?
        .with_log_level(LogLevel::Info)?
        .with_logger(Arc::new(move |_, _, _, _, _| _ = counted.fetch_add(1, Ordering::Relaxed)))?
        .with_execution_providers([
            ort::ep::CUDA::default().build(),
            ort::ep::CPU::default().build(),
        ])?
        .commit_from_memory(&read("dense.onnx"))?;
    show("logged", lines.load(Ordering::Relaxed) > 0);
    let in_memory = Session::builder(environment)?
        .with_external_initializer_file_in_memory("weights.bin", read("apart/weights.bin").into())?
        .commit_from_memory(&read("apart/external.onnx"))?;
    for mut session in [tuned, in_memory, open(environment, "apart/external")?] {
        show("loaded", numbers(&session.run(inputs![rows(2)?])?["y"])?);
    }
    let gpu = [ort::ep::CUDA::default().build().error_on_failure()];
    show("no gpu", Session::builder(environment)?.with_execution_providers(gpu).is_err());
    show("damaged", Session::builder(environment)?.commit_from_memory(b"\x0a\xff").is_err());
    Ok(())
}

fn run(environment: &Environment) -> Result<()> {
    let mut session = open(environment, "dense")?;
    for count in [1, 3, 0] {
        for (name, value) in &session.run(inputs!["x" => rows(count)?])? {
            show(name, numbers(&value)?);
        }
    }
    let bias = Tensor::from_array(([2], vec![10f32, 20.]))?;
    show("overridden", numbers(&session.run(inputs!["x" => rows(1)?, "bias" => bias])?["y"])?);
    let kept = session.run(inputs![rows(1)?])?.remove("y").unwrap();
    let room = Tensor::<f32>::new(&Allocator::default(), [2usize, 2])?;
    let place = room.data_ptr();
    let only_y = OutputSelector::no_default().with("y").preallocate("y", room);
    let options = RunOptions::new()?.with_outputs(only_y);
    let outputs = session.run_with_options(inputs![rows(2)?], &options)?;
    let in_place = outputs["y"].try_extract_tensor::<f32>()?.1.as_ptr().cast() == place;
    show("preallocated", (outputs.len(), numbers(&outputs["y"])?, in_place));
    drop(outputs);
    show("too small", session.run_with_options(inputs![rows(3)?], &options).is_err());
    show("wrong name", code(session.run(inputs!["z" => rows(1)?])));
    show("wrong dtype", code(session.run(inputs![Tensor::from_array(([1, 3], vec![0i64; 3]))?])));
    show("wrong shape", code(session.run(inputs![Tensor::from_array(([1, 2], vec![0f32; 2]))?])));
    drop(session);
    show("outlives its session", numbers(&kept)?);

    let mut original = Tensor::from_array(([2, 1], vec![7i64, 8]))?;
    let (clone, mut target) = (original.clone(), original.clone());
    original.extract_tensor_mut().1[0] = 9;
    original.copy_into(&mut target)?;
    show("copies", (clone.extract_tensor(), target.extract_tensor()));

    let mut session = open(environment, "sequences")?;
    // With ONNX Runtime, a sequence does not keep a Vec's memory alive. A clone's is its own.
    let list = Sequence::new([rows(1)?.clone(), rows(2)?.clone()])?;
    let outputs = session.run(inputs![list, rows(3)?])?;
    for element in outputs[0].try_extract_sequence::<TensorValueType<f32>>()? {
        show("element", numbers(&element.into_dyn())?);
    }
    Ok(())
}

/// As onnxruntime-genai decodes: one buffer is the past and the present.
fn bind_a_cache(environment: &Environment) -> Result<()> {
    let mut session = open(environment, "cache")?;
    let mut binding = session.create_binding()?;
    let empty = || Tensor::<f32>::new(&Allocator::default(), [1usize, 1, 8, 16]);
    let mut caches = [empty()?, empty()?];
    for (name, cache) in ["key", "value"].into_iter().zip(&mut caches) {
        binding.bind_input(format!("past_{name}"), cache)?;
        binding.bind_output(format!("present_{name}"), cache)?;
    }
    let mut total = 0;
    for count in [3, 1, 1] {
        let wave = |width: usize, step: usize| {
            let value = |index: usize| ((index + total) * step % 7) as f32 / 4.;
            Tensor::from_array((
                [1, count, width],
                (0..count * width).map(value).collect::<Vec<_>>(),
            ))
        };
        binding.bind_input("q", &wave(32, 2)?)?;
        binding.bind_input("k", &wave(16, 3)?)?;
        binding.bind_input("v", &wave(16, 5)?)?;
        total += count;
        binding.bind_input("last", &Tensor::from_array(([1], vec![total as i32 - 1]))?)?;
        binding.bind_input("total", &Tensor::from_array(((), vec![total as i32]))?)?;
        binding.bind_output_to_device("y", &cpu()?)?;
        show("attended", numbers(&session.run_binding(&binding)?["y"])?);
    }
    show("caches", caches.each_ref().map(Tensor::extract_tensor));
    Ok(())
}

fn terminate(environment: &Environment) -> Result<()> {
    let (mut session, options) = (open(environment, "loop")?, RunOptions::new()?);
    let trips = |count: i64| Tensor::from_array(((), vec![count]));
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(50));
            options.terminate()
        });
        show("terminated", code(session.run_with_options(inputs![trips(i64::MAX)?], &options)));
        Result::<()>::Ok(())
    })?;
    options.unterminate()?;
    show("after", numbers(&session.run_with_options(inputs![trips(3)?], &options)?[0])?);
    Ok(())
}

/// `ort` itself gives a session to one thread at a time, so this calls the table.
fn share_a_session(environment: &Environment) -> Result<()> {
    let session = open(environment, "dense")?;
    let sum = |count| {
        let (x, mut y) = (rows(count)?, ptr::null_mut());
        let (names, wanted, raw) = (&c"x".as_ptr(), &c"y".as_ptr(), session.ptr().cast_mut());
        // SAFETY: the session is live, and Run may be called on it from many threads.
        let y = unsafe {
            assert!(
                (ort::api().Run)(raw, ptr::null(), names, &x.ptr(), 1, wanted, 1, &mut y)
                    .0
                    .is_null()
            );
            DynValue::from_ptr(ptr::NonNull::new(y).unwrap(), Some(&Allocator::default()))
        };
        Ok(numbers(&y)?.1.iter().map(|&x| f64::from(x)).sum::<f64>())
    };
    thread::scope(|scope| {
        let work = |first| move || (first..200).map(sum).sum::<Result<f64>>();
        let threads: Vec<_> = (1..5).map(|first| scope.spawn(work(first))).collect();
        threads.into_iter().try_for_each(|each| each.join().unwrap().map(|sum| show("shared", sum)))
    })
}

fn main() -> Result<()> {
    clients::choose_engine();
    println!("{}", ort::info());
    let environment = ort::init().with_name("tour").build()?;
    let stops = [describe, load, run, bind_a_cache, terminate, share_a_session];
    stops.iter().try_for_each(|stop| stop(&environment))
}
