use std::panic::{AssertUnwindSafe, catch_unwind};

use tenon::{
    Attribute, Attributes, Context, DType, ErrorKind, Graph, Model, Result, UserError, UserInput,
    UserOp, View, ViewMut,
};

use crate::assert_error;

/// `count` copies of the attribute `value`.
struct Repeat;

impl UserOp for Repeat {
    fn attributes(&self) -> Attributes {
        Attributes::new().with("value", 1.5).with("labels", vec!["a".to_string()])
    }

    fn shaping_inputs(&self) -> &[u32] {
        &[0]
    }

    fn infer(
        &self,
        _: &Attributes,
        inputs: &[Option<UserInput>],
    ) -> Result<Vec<(DType, Vec<usize>)>, UserError> {
        let count = inputs[0].unwrap().values.unwrap().as_slice::<i64>()?[0];
        assert_ne!(count, 13, "unlucky");
        Ok(vec![(DType::F32, vec![count.try_into().map_err(|_| "négatif".repeat(99))?])])
    }

    fn run(
        &self,
        attributes: &Attributes,
        _: &[View],
        outputs: &mut [ViewMut],
    ) -> Result<(), UserError> {
        assert!(
            matches!(attributes.get("labels"), Some(Attribute::Strings(list)) if list == &["a"])
        );
        let Some(&Attribute::Float(value)) = attributes.get("value") else { panic!("no value") };
        outputs[0].as_mut_slice::<f32>()?.fill(value);
        Ok(())
    }
}

#[test]
fn a_user_op_runs_fails_and_panics_in_a_model() -> Result<()> {
    let context = Context::builder().build()?;
    context.add_op("com.example.Repeat", Repeat)?;
    assert_error(Context::default().add_op("a.B", Repeat), ErrorKind::Invalid, &["shared context"]);
    let mut op = tenon::Op::builder("com.example.Repeat").context(&context).build()?;
    assert_eq!(op.run(&[View::scalar(&2i64)])?[0].as_slice::<f32>()?, [1.5; 2]);
    let mut graph = Graph::new(&context)?;
    graph.add_input("count", DType::I64, None)?;
    graph.add_node(
        "com.example.Repeat",
        Attributes::new().with("value", 4.0),
        &["count"],
        &["y"],
    )?;
    graph.add_output("y")?;
    let mut runner = Model::from_graph(&graph)?.runner()?;
    drop((graph, context));

    let mut run = |count: i64| runner.run([("count", View::scalar(&count))]);
    assert_eq!(run(3)?.get("y")?.as_slice::<f32>()?, [4.0; 3]);
    assert_error(run(-1), ErrorKind::Invalid, &["com.example.Repeat", "négatif"]);
    let panic = catch_unwind(AssertUnwindSafe(|| run(13))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("unlucky"));
    assert!(run(0)?.get("y")?.as_slice::<f32>()?.is_empty());
    Ok(())
}
