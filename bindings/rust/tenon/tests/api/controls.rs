use std::io;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use tenon::ErrorKind::{Cancelled, DeadlineExceeded, Invalid, Io, NotFound, Unsupported};
use tenon::{Attributes, Canceller, Context, DType, Graph, Model, Result, RunnerOptions, View};

use crate::{IMAGE_SHAPE, add_relu, assert_error, convolution};

const X: [f32; 2] = [1.0, 0.5];

fn field(number: u8, payload: impl AsRef<[u8]>) -> Vec<u8> {
    let payload = payload.as_ref();
    assert!(payload.len() < 128, "so that the length is one byte");
    [&[number << 3 | 2, payload.len() as u8], payload].concat()
}

fn entry(number: u8, key: &str, value: impl AsRef<[u8]>) -> Vec<u8> {
    field(number, [field(1, key), field(2, value)].concat())
}

/// `y = Neg(w)`, where `w` is two floats from offset 4 of that location.
fn file_with_external_data(location: &str) -> Vec<u8> {
    let place = [entry(13, "location", location), entry(13, "offset", "4")].concat();
    let w = [vec![1 << 3, 2, 2 << 3, 1, 14 << 3, 1], field(8, "w"), place].concat();
    let node = [field(1, "w"), field(2, "y"), field(4, "Neg")].concat();
    let graph = [field(1, node), field(5, w), field(12, field(1, "y"))].concat();
    let graph = [graph, field(2, "main"), field(10, "One node.")].concat();
    let maker = [field(2, "maker"), field(3, "2.1"), field(4, "org.maker")].concat();
    let about = [maker, vec![5 << 3, 7], field(6, "Negates.")];
    let entries = [entry(14, "labels", "chat\nchien"), entry(14, "odd", b"\xff")];
    [vec![1 << 3, 8], about.concat(), field(7, graph), field(8, [2 << 3, 17]), entries.concat()]
        .concat()
}

#[test]
fn a_resolver_brings_external_data_to_a_model_in_memory() -> Result<()> {
    let data = [9f32, 1.0, -2.0].map(f32::to_le_bytes).concat();
    let (file, builder) = (file_with_external_data("w.bin"), Model::builder());
    let model = builder.load_bytes_with(&file, |location| {
        assert_eq!(location, "w.bin");
        Ok(data.clone())
    })?;
    let outputs = model.runner()?.run([] as [(&str, View); 0])?;
    assert_eq!(outputs.get("y")?.as_slice::<f32>()?, [-1.0, 2.0]);

    let about = model.metadata()?;
    assert_eq!(
        [&about.producer, &about.producer_version, &about.description],
        ["maker", "2.1", "Negates."]
    );
    assert_eq!(
        [&about.domain, &about.graph_name, &about.graph_description],
        ["org.maker", "main", "One node."]
    );
    assert_eq!((about.version, about.get("labels")), (7, Some("chat\nchien")));
    assert_eq!((about.get("odd"), about.get("none")), (Some(r"\xff"), None));

    assert_error(builder.load_bytes(&file), Invalid, &["w.bin", "resolver"]);
    assert_error(builder.load_bytes_with(&file, |_| Ok(&data[..11])), Invalid, &["cut off", "11"]);
    for (theirs, ours) in [(io::ErrorKind::NotFound, NotFound), (io::ErrorKind::TimedOut, Io)] {
        let fail = |_: &str| Err::<&[u8], _>(io::Error::new(theirs, "the bucket is gone"));
        assert_error(builder.load_bytes_with(&file, fail), ours, &["w.bin", "the bucket is gone"]);
    }
    let outside = file_with_external_data("../w.bin");
    assert_error(builder.load_bytes_with(&outside, |_| Ok(&data)), Invalid, &["leaves"]);
    Ok(())
}

#[test]
fn an_inner_tensor_is_an_output_even_where_it_would_be_fused() -> Result<()> {
    let mut graph = Graph::new(&Context::default())?;
    graph.add_input("x", DType::F32, Some(&[None, Some(2)]))?;
    graph.add_constant("w", View::new(&[1f32, 0.0, 0.0, -4.0], [2, 2])?)?;
    graph.add_node("MatMul", Attributes::new(), &["x", "w"], &["product"])?;
    graph.add_node("Relu", Attributes::new(), &["product"], &["y"])?;
    graph.add_output("y")?;
    assert!(Model::from_graph(&graph)?.graphviz()?.contains("MatMul+Relu"));
    let model = Model::builder().extra_output("product").extra_output("y").compile(&graph)?;
    let outputs = model.runner()?.run([("x", View::new(&X, [1, 2])?)])?;
    assert_eq!(model.outputs().len(), 2);
    assert_eq!(outputs.get("product")?.as_slice::<f32>()?, [1.0, -2.0]);
    assert_eq!(outputs.get("y")?.as_slice::<f32>()?, [1.0, 0.0]);
    assert_error(Model::builder().extra_output("z").compile(&graph), NotFound, &["'z'"]);
    Ok(())
}

#[test]
fn a_runners_own_input_serves_each_run_that_is_not_given_it() -> Result<()> {
    let mut runner = Model::from_graph(&add_relu(&Context::default())?)?.runner()?;
    assert_error(runner.run_filled(), Invalid, &["'x' is missing"]);
    runner.input("x", [1, 2])?.as_mut_slice()?.copy_from_slice(&[5f32, 7.0]);
    assert_error(runner.input("x", [1, 3]), Invalid, &["expected shape [?, 2]"]);
    assert_error(runner.input("z", [1, 2]), NotFound, &["'z'"]);
    runner.run_retained([("x", View::new(&X, [1, 2])?)])?;
    assert_eq!(runner.output("y")?.as_slice::<f32>()?, [2.0, 0.0]);
    runner.warm(&[("x", &[9, 2])])?;
    runner.trim()?;
    runner.run_filled()?;
    assert_eq!(runner.output("y")?.as_slice::<f32>()?, [6.0, 6.0]);
    assert_eq!(runner.input("x", [1, 2])?.as_mut_slice::<f32>()?, [5.0, 7.0]);
    assert_eq!(runner.input("x", [2, 2])?.as_mut_slice::<f32>()?, [0.0; 4]);
    Ok(())
}

#[test]
fn memory_is_foreseen_reserved_and_given_back() -> Result<()> {
    const SPARE: usize = 64;
    let context = Context::builder().build()?;
    let used = || context.memory_use().map(|memory| memory.bytes);
    let mut runner = Model::from_graph(&add_relu(&context)?)?.runner()?;
    let (idle, largest) = (used()?, [("x", &[4096, 2][..])]);
    assert_error(runner.plan(&[]), Invalid, &["'x' has a free dimension"]);
    let plan = runner.plan(&largest)?;
    assert_eq!((plan.complete, plan.output_bytes, used()?), (true, 4096 * 8, idle));

    runner.warm(&largest)?;
    let warm = used()?;
    assert_eq!(warm - idle, plan.arena_bytes + plan.output_bytes + 2 * SPARE);
    assert_error(runner.output("y"), Invalid, &["no run"]);
    for rows in [1, 4096, 77] {
        runner.run_retained([("x", View::new(&vec![1f32; rows * 2], [rows, 2])?)])?;
        assert_eq!(used()?, warm);
    }
    runner.trim()?;
    assert_eq!(used()?, idle);
    assert_error(runner.output("y"), Invalid, &["no run"]);
    let outputs = runner.run([("x", View::new(&X, [1, 2])?)])?;
    assert_eq!(outputs.get("y")?.as_slice::<f32>()?, [2.0, 0.0]);
    Ok(())
}

#[test]
fn a_plan_says_when_shapes_depend_on_data() -> Result<()> {
    let mut graph = Graph::new(&Context::default())?;
    graph.add_input("x", DType::F32, Some(&[Some(2)]))?;
    graph.add_node("NonZero", Attributes::new(), &["x"], &["places"])?;
    graph.add_node("Neg", Attributes::new(), &["places"], &["y"])?;
    graph.add_output("y")?;
    assert!(!Model::from_graph(&graph)?.runner()?.plan(&[])?.complete);
    Ok(())
}

#[test]
fn eight_threads_cost_one_model_and_eight_plans() -> Result<()> {
    let context = Context::builder().build()?;
    let model = Model::from_graph(&convolution(&context)?)?;
    let one_thread = || model.runner_with(RunnerOptions::new().threads(1));
    let (loaded, plan) = (context.memory_use()?.bytes, one_thread()?.plan(&[])?);
    let (start, pixels) = (Barrier::new(8), crate::ramp(IMAGE_SHAPE));
    let x = View::new(&pixels, IMAGE_SHAPE)?;
    let work = || {
        start.wait();
        let mut runner = one_thread()?;
        runner.run_retained([("x", x)]).map(|()| runner)
    };
    let runners =
        thread::scope(|scope| [(); 8].map(|()| scope.spawn(work)).map(|one| one.join().unwrap()));
    let each = plan.arena_bytes + plan.output_bytes + 2 * 64;
    assert_eq!(context.memory_use()?.bytes, loaded + 8 * each);
    let runners = runners.into_iter().collect::<Result<Vec<_>>>()?;
    for runner in &runners {
        assert_eq!(runner.output("y")?.as_bytes()?, runners[0].output("y")?.as_bytes()?);
    }
    Ok(())
}

#[test]
fn a_load_can_be_cancelled_and_limited() -> Result<()> {
    let (graph, canceller) = (add_relu(&Context::default())?, Canceller::new()?);
    let builder = Model::builder().canceller(&canceller).time_limit(Duration::MAX);
    builder.compile(&graph)?;
    canceller.cancel();
    assert_error(builder.compile(&graph), Cancelled, &["load"]);
    let hurried = Model::builder().time_limit(Duration::ZERO);
    assert_error(hurried.compile(&graph), DeadlineExceeded, &["load"]);
    Ok(())
}

/// `y = Neg(w)`, where `w` is an input of floats with the default `[2]`.
fn file_with_a_default(opset: u8) -> Vec<u8> {
    let w = [vec![1 << 3, 1, 2 << 3, 1], field(8, "w"), field(9, 2f32.to_le_bytes())].concat();
    let input = [field(1, "w"), field(2, field(1, [1 << 3, 1]))].concat();
    let node = [field(1, "w"), field(2, "y"), field(4, "Neg")].concat();
    let graph = [field(1, node), field(5, w), field(11, input), field(12, field(1, "y"))].concat();
    [vec![1 << 3, 8], field(7, graph), field(8, [2 << 3, opset])].concat()
}

#[test]
fn an_input_with_a_default_is_listed_and_can_be_fed() -> Result<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, file_with_a_default(17)).unwrap();
    let graph = Graph::load(&Context::default(), &file)?;
    assert_eq!(graph.overridable_inputs()?[0].name, "w");
    let node = &graph.nodes()?[0];
    assert_eq!([&node.inputs, &node.outputs], [&["w"], &["y"]]);

    let (fixed, fed) = (Model::from_graph(&graph)?, [("w", View::new(&X, [2])?)]);
    assert_eq!((fixed.inputs().len(), fixed.overridable_inputs().len()), (0, 1));
    assert_error(fixed.runner()?.run(fed), NotFound, &["overridable_inputs"]);
    let model = Model::builder().overridable_input("w").compile(&graph)?;
    assert!(model.inputs()[0].optional);
    let mut runner = model.runner()?;
    assert_eq!(runner.run(fed)?.get("y")?.as_slice::<f32>()?, [-1.0, -0.5]);
    runner.run_filled()?;
    assert_eq!(runner.output("y")?.as_slice::<f32>()?, [-2.0]);
    Ok(())
}

#[test]
fn a_later_opset_needs_its_option() -> Result<()> {
    let file = file_with_a_default(99);
    assert_error(Model::from_bytes(&file), Unsupported, &["assume_newest_opset"]);
    Model::builder().assume_newest_opset(true).load_bytes(&file).map(drop)
}

#[test]
fn a_canceller_and_a_deadline_hold_until_they_are_removed() -> Result<()> {
    let mut runner = Model::from_graph(&add_relu(&Context::default())?)?.runner()?;
    let (inputs, canceller) = ([("x", View::new(&X, [1, 2])?)], Canceller::new()?);
    runner.set_canceller(Some(&canceller))?;
    runner.set_deadline(Some(Instant::now() + Duration::from_secs(1 << 40)))?;
    runner.run_retained(inputs)?;
    thread::spawn(move || canceller.cancel()).join().unwrap();
    assert_error(runner.run_retained(inputs), Cancelled, &["cancelled"]);
    assert_error(runner.output("y"), Invalid, &["failed"]);
    runner.set_canceller(None)?;
    runner.set_deadline(Some(Instant::now()))?;
    assert_error(runner.run_retained(inputs), DeadlineExceeded, &["deadline"]);
    runner.set_deadline(None)?;
    runner.run_retained(inputs)
}
