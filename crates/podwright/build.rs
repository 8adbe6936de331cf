//! Lists the pages in `rules/`, so that adding a file is all it takes to explain a rule.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut names = Vec::new();
    for entry in fs::read_dir("rules")? {
        names.extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(".md")).map(String::from));
    }
    names.sort();
    let entry = |name: &String| {
        let page = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/{name}.md"))"#);
        format!("Explanation {{ rule: {name:?}, page: {page} }},\n")
    };
    let entries: String = names.iter().map(entry).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), format!("&[\n{entries}]\n"))?)
}
