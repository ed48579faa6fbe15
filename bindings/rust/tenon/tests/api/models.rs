use tenon::ErrorKind::{Invalid, NotFound};
use tenon::{Context, DType, Dim, Graph, Model, Op, Result, Runner, Tensor, View, ViewMut};

use crate::{add_relu, assert_error};

const X: [f32; 4] = [1.0, 3.0, -2.0, 0.5];
const Y: [f32; 4] = [2.0, 2.0, 0.0, 0.0];

fn model() -> Result<Model> {
    Model::from_graph(&add_relu(&Context::default())?)
}

#[test]
fn a_graph_and_its_model_describe_themselves() -> Result<()> {
    let graph = add_relu(&Context::default())?;
    let ops: Vec<_> = graph.nodes()?.into_iter().map(|node| node.op).collect();
    assert_eq!((ops, graph.constant_bytes()?), (vec!["Add".to_owned(), "Relu".to_owned()], 8));
    let model = Model::from_graph(&graph)?;
    let [input] = model.inputs() else { panic!("{model:?}") };
    assert_eq!((&*input.name, input.dtype), ("x", Some(DType::F32)));
    assert_eq!(input.shape, Some(vec![Dim::Free(String::new()), Dim::Fixed(2)]));
    Ok(())
}

#[test]
fn outputs_outlive_the_context_the_model_and_later_runs() -> Result<()> {
    let context = Context::builder().threads(2).build()?;
    let model = Model::from_graph(&add_relu(&context)?)?;
    let mut runner = model.runner()?;
    drop(context);
    drop(model);
    let first = runner.run([("x", View::new(&X, [2, 2])?)])?;
    let second = runner.run([("x", first.get("y")?)])?;
    drop(runner);
    assert_eq!(first.get("y")?.as_slice::<f32>()?, Y);
    assert_eq!(second.get("y")?.as_slice::<f32>()?, [3.0, 1.0, 1.0, 0.0]);
    Ok(())
}

#[test]
fn outputs_can_stay_in_the_runner_or_go_to_strided_buffers() -> Result<()> {
    let mut runner = model()?.runner()?;
    let inputs = [("x", View::new(&X, [2, 2])?)];
    runner.run_retained(inputs)?;
    assert_eq!(runner.output("y")?.as_slice::<f32>()?, Y);
    let mut buffer = [9f32; 5];
    runner.run_into(inputs, [("y", ViewMut::strided(&mut buffer, [2, 2], [3, 1], 0)?)])?;
    assert_eq!(buffer, [2.0, 2.0, 9.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn an_input_that_is_also_an_output_is_not_borrowed() -> Result<()> {
    let mut graph = add_relu(&Context::default())?;
    graph.add_output("x")?;
    let mut runner = Model::from_graph(&graph)?.runner()?;
    let mut x = X;
    runner.run_retained([("x", View::new(&x, [2, 2])?)])?;
    x.fill(0.0);
    assert_eq!(runner.output("x")?.as_slice::<f32>()?, X);
    Ok(())
}

#[test]
fn wrong_inputs_are_named_and_leave_the_runner_usable() -> Result<()> {
    let mut runner = model()?.runner()?;
    let x = View::new(&X, [2, 2])?;
    assert_error(runner.run([("z", x)]), NotFound, &["z", "x"]);
    assert_error(runner.run([("x\0", x)]), Invalid, &["NUL"]);
    assert_error(runner.run([("x", View::new(&[1, 2], [1, 2])?)]), Invalid, &["f32", "i32"]);
    assert_error(runner.run([("x", View::new(&X, [1, 4])?)]), Invalid, &["x", "2", "4"]);
    let mut outputs = runner.run([("x", x)])?;
    assert_error(outputs.get("logits"), NotFound, &["logits", "y"]);
    assert_eq!(outputs.take("y")?.as_slice::<f32>()?, Y);
    assert_error(Model::load("missing.onnx"), NotFound, &["missing.onnx"]);
    assert_error(Model::from_bytes(&[]), Invalid, &["empty"]);
    Ok(())
}

#[test]
fn a_declared_shape_can_be_replaced() -> Result<()> {
    let graph = add_relu(&Context::default())?;
    let model = Model::builder().input_shape("x", &[Some(2), None]).compile(&graph)?;
    let outputs = model.runner()?.run([("x", View::new(&[1f32, 2.0], [2, 1])?)])?;
    assert_eq!(outputs.get("y")?.as_slice::<f32>()?, [2.0, 0.0, 3.0, 1.0]);
    Ok(())
}

#[test]
fn threads_share_a_model() -> Result<()> {
    fn sendable<T: Send>() {}
    fn shareable<T: Send + Sync>() {}
    sendable::<(Runner, Op)>();
    shareable::<(Context, Graph, Model, Tensor, View, ViewMut, tenon::Error)>();

    let model = model()?;
    let run = || model.runner()?.run([("x", View::new(&X, [2, 2])?)]);
    let results = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(run)).map(|thread| thread.join().unwrap())
    });
    for outputs in results {
        assert_eq!(outputs?.get("y")?.as_slice::<f32>()?, Y);
    }
    Ok(())
}

#[test]
fn the_outputs_that_did_not_go_to_a_buffer_can_be_taken() -> Result<()> {
    let mut graph = add_relu(&Context::default())?;
    graph.add_output("x")?;
    let mut runner = Model::from_graph(&graph)?.runner()?;
    let mut y = [0f32; 4];
    runner.run_into([("x", View::new(&X, [2, 2])?)], [("y", ViewMut::new(&mut y, [2, 2])?)])?;
    let outputs = runner.take_outputs()?;
    assert_eq!((y, outputs.iter().len()), (Y, 1));
    assert_eq!(outputs.get("x")?.as_slice::<f32>()?, X);
    Ok(())
}
