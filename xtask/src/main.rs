//! Maintenance commands, run as `cargo xtask COMMAND`.

mod schema;

use clap::Parser;

#[derive(Parser)]
enum Task {
    Schema(schema::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Schema(args) => schema::run(&args),
    }
}
