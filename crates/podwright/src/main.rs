//! The `podwright` command: it parses arguments, calls the libraries and picks an exit status.

mod commands;
mod shell;

use std::process::ExitCode;

use clap::Parser;

// Trees are many small allocations, made and dropped on every core.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    commands::Cli::parse().run().unwrap_or_else(|error| shell::exit::after(&error))
}
