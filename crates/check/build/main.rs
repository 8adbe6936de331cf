//! Turns the tables in `data/` into statics and views, so that nothing is parsed at start-up.

mod statics;
mod tables;
mod views;

use std::error::Error;
use std::fs;
use std::path::PathBuf;

#[expect(clippy::print_stdout, reason = "this is how a build script speaks to Cargo")]
fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let (schema, gates) = (fs::read_to_string("data/schema.txt")?, fs::read_to_string("data/gates.txt")?);
    let tables = tables::parse(&schema, &gates)?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    fs::write(out.join("schema.rs"), statics::schema(&tables)?)?;
    fs::write(out.join("gates.rs"), statics::gates(&tables)?)?;
    fs::write(out.join("api.rs"), views::modules(&tables)?)?;
    Ok(())
}
