//! Reading the files in `data/`, whose formats stand at their tops.

use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Tables<'a> {
    pub(crate) kinds: Vec<Kind<'a>>,
    pub(crate) types: BTreeMap<&'a str, Vec<Field<'a>>>,
    pub(crate) gates: Vec<Gate<'a>>,
    pub(crate) changes: Vec<Change<'a>>,
}

pub(crate) struct Kind<'a> {
    pub(crate) api_version: &'a str,
    pub(crate) name: &'a str,
    pub(crate) resource: &'a str,
    pub(crate) namespaced: bool,
    pub(crate) type_name: &'a str,
    pub(crate) minors: &'a str,
}

pub(crate) struct Field<'a> {
    pub(crate) name: &'a str,
    pub(crate) type_name: &'a str,
    pub(crate) minors: &'a str,
    pub(crate) patch: Vec<&'a str>,
    pub(crate) gate: Option<&'a str>,
}

pub(crate) struct Gate<'a> {
    pub(crate) name: &'a str,
    pub(crate) on_from: Option<u8>,
}

pub(crate) struct Change<'a> {
    pub(crate) name: &'a str,
    pub(crate) minor: &'a str,
    pub(crate) description: String,
}

pub(crate) fn parse<'a>(schema: &'a str, gates: &'a str) -> Result<Tables<'a>, String> {
    let mut tables = Tables::default();
    let mut current = "";
    for (line, words) in rows(schema) {
        match *words {
            [name, type_name, minors, ref patch @ ..] if line.starts_with(' ') => {
                let field = Field { name, type_name, minors, patch: patch.to_vec(), gate: None };
                tables.types.entry(current).or_default().push(field);
            }
            ["kind", api_version, name, resource, scope, type_name, minors] => {
                tables.kinds.push(Kind {
                    api_version,
                    name,
                    resource,
                    namespaced: scope == "namespaced",
                    type_name,
                    minors,
                });
            }
            ["type", name] => {
                current = name;
                tables.types.insert(name, Vec::new());
            }
            _ => return Err(format!("schema.txt: cannot read `{line}`")),
        }
    }
    for (line, words) in rows(gates) {
        if let ["change", name, minor, ref description @ ..] = *words {
            tables.changes.push(Change { name, minor, description: description.join(" ") });
            continue;
        }
        let [name, on_from, ref dropped @ ..] = *words else {
            return Err(format!("gates.txt: cannot read `{line}`"));
        };
        tables.gates.push(Gate { name, on_from: on_from.parse().ok() });
        for path in dropped {
            tables.field(path).ok_or_else(|| format!("gates.txt: no field `{path}`"))?.gate = Some(name);
        }
    }
    Ok(tables)
}

fn rows(text: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| (line, line.split_whitespace().collect()))
}

impl<'a> Tables<'a> {
    fn field(&mut self, path: &str) -> Option<&mut Field<'a>> {
        let (type_name, name) = path.rsplit_once('.')?;
        self.types.get_mut(type_name)?.iter_mut().find(|field| field.name == name)
    }
}
