//! `compose --explain`: which file set each field. Values are left out, so it is safe to share.

use std::fmt::Write;

use anyhow::Result;
use podwright::compose::provenance;
use podwright::document::view::{Field, Text};
use podwright::document::{Node, Origin, Printable, map};

use crate::shell::output::{self, ObjectFormat};

/// Longer paths push their own line out, and not every other.
const WIDEST_COLUMN: usize = 72;

pub(super) fn print(objects: &[Node], format: ObjectFormat) -> Result<()> {
    let text = match format {
        ObjectFormat::Yaml => objects.iter().map(table).collect::<Result<Vec<_>>>()?.join("\n"),
        ObjectFormat::Json => {
            serde_json::to_string_pretty(&objects.iter().map(entry).collect::<Node>())? + "\n"
        }
    };
    Ok(output::print(text)?)
}

fn table(object: &Node) -> Result<String> {
    let rows: Vec<_> =
        provenance(object).into_iter().map(|(path, origin)| (path.to_string(), origin)).collect();
    let widths = rows.iter().map(|(path, _)| path.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or_default();
    let [kind, name] = identity(object).map(|text| Printable(text.as_str()));
    let mut text = format!("{kind} {name}").trim().to_owned() + "\n";
    for (path, origin) in rows {
        match place(origin) {
            Some((file, line)) => writeln!(text, "  {path:width$}  {}:{line}", Printable(file))?,
            None => writeln!(text, "  {path:width$}  {origin}")?,
        }
    }
    Ok(text)
}

fn entry(object: &Node) -> Node {
    let fields = provenance(object).into_iter().map(|(path, origin)| {
        let (file, line) = place(origin).unzip();
        map! { "field" => path.to_string(), "file" => file, "line" => line.and_then(|it| i64::try_from(it).ok()) }
    });
    let [kind, name] = identity(object).map(Text::get);
    map! { "kind" => kind, "name" => name, "fields" => fields.collect::<Node>() }
}

fn identity(object: &Node) -> [Text<'_>; 2] {
    let root = Field::root(object);
    [root.get("kind"), root.child("metadata").get("name")]
}

fn place(origin: &Origin) -> Option<(&str, usize)> {
    Some((origin.file()?, origin.position()?.line))
}
