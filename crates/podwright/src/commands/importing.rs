//! What the `import` commands share.

use std::path::Path;

use anyhow::{Result, ensure};
use podwright::convert::Input;
use podwright::document::Printable;

use crate::shell::input;

/// The file to import, or standard input for `-`.
pub(super) fn read(path: &Path) -> Result<Input> {
    let name = path.to_string_lossy();
    ensure!(!path.is_dir(), "{} is a folder; expected a file", Printable(&name));
    Ok(Input::of(&name, input::read(path)?))
}
