//! Times reading a table: `cargo run --release -p tree-io --example read FILE`. `RAYON_NUM_THREADS` sets the threads.

use std::time::Instant;

use tree_io::{ReadOptions, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = Source::File(std::env::args_os().nth(1).ok_or("name a file")?.into());
    let mut best = f64::INFINITY;
    for _ in 0..15 {
        let start = Instant::now();
        tree_io::read(&source, &ReadOptions::default())?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("best of 15: {:.1} ms", best * 1000.0);
    Ok(())
}
