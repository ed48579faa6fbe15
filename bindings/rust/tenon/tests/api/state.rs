use std::ops::ControlFlow;

use tenon::{
    Attributes, Context, DType, ErrorKind, Graph, Model, Result, Runner, StateOptions, View,
};

use crate::assert_error;

/// `sum` is that of all the `x` so far, which `past` holds.
fn running_sum() -> Result<Model> {
    let mut graph = Graph::new(&Context::default())?;
    for name in ["x", "past"] {
        graph.add_input(name, DType::F32, Some(&[Some(1), Some(1), None]))?;
    }
    graph.add_node("Concat", Attributes::new().with("axis", 2), &["past", "x"], &["present"])?;
    graph.add_node("ReduceSum", Attributes::new(), &["present"], &["sum"])?;
    graph.add_output("sum")?;
    graph.add_output("present")?;
    Model::builder().keep_weights(true).compile(&graph)
}

fn feed(runner: &mut Runner, x: &[f32]) -> Result<f32> {
    let outputs = runner.run([("x", View::new(x, [1, 1, x.len()])?)])?;
    assert_eq!(outputs.iter().len(), 1);
    Ok(outputs.get("sum")?.as_slice::<f32>()?[0])
}

#[test]
fn a_cache_grows_up_to_its_capacity_and_can_be_cut_back() -> Result<()> {
    let mut runner = running_sum()?.runner()?;
    assert!(runner.state_pairs()?.is_empty());
    runner.keep_state(&StateOptions::new().capacity(4))?;
    assert_eq!(runner.state_pairs()?, [("past".into(), "present".into())]);
    assert_eq!(feed(&mut runner, &[1.0, 2.0])?, 3.0);
    assert_eq!(feed(&mut runner, &[4.0])?, 7.0);
    assert_error(feed(&mut runner, &[8.0, 8.0]), ErrorKind::LimitExceeded, &["capacity is 4"]);
    assert_eq!(runner.state("past")?.as_slice::<f32>()?, [1.0, 2.0, 4.0]);

    runner.truncate_state(1)?;
    assert_eq!(feed(&mut runner, &[16.0])?, 17.0);
    runner.set_state("past", View::new(&[5f32; 3], [1, 1, 3])?)?;
    assert_eq!((feed(&mut runner, &[1.0])?, runner.state_len()?), (16.0, 4));
    runner.reset_state()?;
    assert_eq!(feed(&mut runner, &[1.0])?, 1.0);
    Ok(())
}

#[test]
fn given_pairs_replace_those_found_by_name() -> Result<()> {
    let mut runner = running_sum()?.runner()?;
    let misspelled = StateOptions::new().pair("past", "total");
    assert_error(runner.keep_state(&misspelled), ErrorKind::NotFound, &["total"]);
    runner.keep_state(&StateOptions::new().pair("past", "sum"))?;
    let x = View::new(&[2f32], [1, 1, 1])?;
    runner.run_retained([("x", x)])?;
    runner.run_retained([("x", x)])?;
    assert_eq!(runner.state("past")?.as_slice::<f32>()?, [4.0]);
    assert_error(
        runner.verify([("x", x)], |_| ControlFlow::Continue(())),
        ErrorKind::Invalid,
        &["keeps no state"],
    );
    Ok(())
}
