//! Runs the model that is named on [1, -2, 3], and prints the output.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = tenon::Model::load(std::env::args().nth(1).ok_or("expected a model")?)?;
    let outputs = model.runner()?.run([("x", tenon::View::new(&[1f32, -2.0, 3.0], [1, 3])?)])?;
    println!("{:?}", outputs.get("y")?.as_slice::<f32>()?);
    Ok(())
}
