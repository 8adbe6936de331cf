//! The rules that the input of any importer can break.

use podwright_document::Rule;

/// The input does not have its format's shape: a field is unknown, missing or of the wrong type.
pub const IMPORT_FORMAT: Rule = Rule::new("import-format");
/// A value has the right type, but its format gives it no meaning.
pub const IMPORT_VALUE: Rule = Rule::new("import-value");
/// Two parts of the input contradict each other, or claim the same name.
pub const IMPORT_CONFLICT: Rule = Rule::new("import-conflict");
/// The input names something that is not there, such as a file or a variable.
pub const IMPORT_REFERENCE: Rule = Rule::new("import-reference");
/// The format accepts a field that has no effect on the objects.
pub const IMPORT_IGNORED: Rule = Rule::new("import-ignored");
/// The objects are valid, but may not do what the input's author expects.
pub const IMPORT_SURPRISE: Rule = Rule::new("import-surprise");
