use tenon::{Attributes, Context, DType, ErrorKind, Graph, Model, Result, Value, ValueKind};
use tenon::{ValueRef, View};

use crate::assert_error;

fn elements(value: &Value) -> Result<Vec<&[f32]>> {
    value.tensors().map(|tensor| tensor.as_slice()).collect()
}

/// A protobuf field of under 128 bytes. Only a file can declare a sequence or an optional.
fn field(number: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [vec![number << 3 | 2, content.len().try_into().unwrap()], content].concat()
}

/// `t = SequenceInsert(s, x)` and `p = Identity(o)`, for an optional `o`.
fn append_model() -> Result<Model> {
    let text = |number, text: &str| field(number, &[text.as_bytes()]);
    let floats = field(1, &[&[8, 1]]);
    let wrapped = |number| field(number, &[&field(1, &[&floats])]);
    let port = |number, name, kind: &[u8]| field(number, &[&text(1, name), &field(2, &[kind])]);
    let graph = [
        field(1, &[&text(1, "s"), &text(1, "x"), &text(2, "t"), &text(4, "SequenceInsert")]),
        field(1, &[&text(1, "o"), &text(2, "p"), &text(4, "Identity")]),
        port(11, "s", &wrapped(4)),
        port(11, "x", &floats),
        port(11, "o", &wrapped(9)),
        port(12, "t", &wrapped(4)),
        port(12, "p", &wrapped(9)),
    ];
    Model::from_bytes(&[vec![8, 8], field(7, &[&graph.concat()]), field(8, &[&[16, 18]])].concat())
}

#[test]
fn sequences_and_optionals_go_in_and_come_out() -> Result<()> {
    let model = append_model()?;
    let ports: Vec<_> = model.inputs().iter().map(|port| (port.kind, port.optional)).collect();
    let (tensor, sequence) = (ValueKind::Tensor, ValueKind::Sequence);
    assert_eq!(ports, [(sequence, false), (tensor, false), (tensor, true)]);

    let mut runner = model.runner()?;
    let (one, two) = (View::new(&[1f32], [1])?, View::new(&[2f32, 3.0], [2])?);
    let empty = Value::sequence(DType::F32, &[])?;
    let first = runner.run_values([("s", ValueRef::from(&empty)), ("x", one.into())])?;
    assert_eq!(first.get("p")?.kind(), ValueKind::Absent);

    let grown = ValueRef::from(first.get("t")?);
    let second = runner.run_values([("s", grown), ("x", two.into()), ("o", one.into())])?;
    assert_eq!(elements(second.get("t")?)?, [&[1.0][..], &[2.0, 3.0]]);
    assert_eq!((second.get("p")?.kind(), elements(second.get("p")?)?), (tensor, vec![&[1f32][..]]));
    assert_eq!(elements(first.get("t")?)?, [[1.0]]);

    let absent = Value::absent()?;
    let third = runner.run_values([("s", grown), ("x", one.into()), ("o", (&absent).into())])?;
    assert_eq!((third.get("p")?.dtype(), third.get("t")?.dtype()), (None, Some(DType::F32)));
    assert_error(runner.run_values([("s", one), ("x", one)]), ErrorKind::Invalid, &["sequence"]);
    assert_error(Value::sequence(DType::I32, &[one]), ErrorKind::Invalid, &["i32", "f32"]);
    Ok(())
}

#[test]
fn a_sequence_outlives_its_inputs_later_runs_and_the_runner() -> Result<()> {
    let mut graph = Graph::new(&Context::default())?;
    graph.add_input("x", DType::F32, Some(&[Some(2)]))?;
    graph.add_node("Neg", Attributes::new(), &["x"], &["y"])?;
    graph.add_node("SequenceConstruct", Attributes::new(), &["x", "y"], &["s"])?;
    graph.add_output("s")?;
    let mut runner = Model::from_graph(&graph)?.runner()?;
    let mut x = [1f32, 2.0];
    let first = runner.run_values([("x", View::new(&x, [2])?)])?.take("s")?;
    x.fill(9.0);
    runner.run_values([("x", View::new(&x, [2])?)])?;
    drop(runner);
    assert_eq!(elements(&first)?, [[1.0, 2.0], [-1.0, -2.0]]);
    Ok(())
}
