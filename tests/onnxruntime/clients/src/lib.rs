use std::time::{Duration, Instant};

/// The median time of `work`, repeated for about that long.
pub fn median(span: Duration, mut work: impl FnMut()) -> Duration {
    let (end, mut times) = (Instant::now() + span, vec![]);
    while times.is_empty() || Instant::now() < end {
        let start = Instant::now();
        work();
        times.push(start.elapsed());
    }
    times.sort();
    times[times.len() / 2]
}

/// The one line that moves a program to Tenon.
pub fn choose_engine() {
    #[cfg(feature = "linked")]
    ort::set_api(tenon_onnxruntime::api());
}
