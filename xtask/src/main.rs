//! Maintenance commands, run as `cargo xtask COMMAND`.

mod bench;
mod latency;
mod schema;

use clap::Parser;

#[derive(Parser)]
enum Task {
    Bench(bench::Args),
    Latency(latency::Args),
    Schema(schema::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Latency(args) => latency::run(&args),
        Task::Schema(args) => schema::run(&args),
    }
}
