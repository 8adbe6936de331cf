//! The summary, in words.

use std::cmp::Reverse;
use std::fmt;

use podwright_document::Printable;

use crate::pipeline::{Skip, Summary};

const MOST_KINDS_NAMED: usize = 12;

/// How many were checked of how many, and a line for each thing that was left out.
pub struct Totals<'a>(pub &'a Summary);

/// A number and its noun, which takes an `s` unless there is one.
struct Count(usize, &'static str);

impl fmt::Display for Totals<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { version, valid, invalid, warnings, unknown_values, .. } = *self.0;
        let (objects, warnings) = (Count(self.0.objects(), "resource"), Count(warnings, "warning"));
        if objects.0 > 0 {
            write!(f, "Checked {} of {objects} for Kubernetes {version}: ", valid + invalid)?;
            writeln!(f, "{valid} valid, {invalid} invalid, {warnings}.")?;
        }
        for (&reason, &count) in &self.0.skipped {
            self.skipped(reason, count, f)?;
        }
        if unknown_values > 0 {
            let values = Count(unknown_values, "value");
            writeln!(f, "Left unchecked {values} that kustomize, Flux or SOPS will fill in.")?;
        }
        Ok(())
    }
}

impl Totals<'_> {
    fn skipped(&self, reason: Skip, count: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (resources, files) = (Count(count, "resource"), Count(count, "file"));
        match reason {
            Skip::NoSchema => {
                writeln!(f, "Skipped {resources} with no schema: {}.", self.kinds_without_schema())?;
                writeln!(
                    f,
                    "  Supply their definitions with `--crds PATH`, or a catalogue with `--schemas DIR`."
                )
            }
            Skip::Kind => writeln!(f, "Skipped {resources} by kind, as asked."),
            Skip::HelmChart => writeln!(
                f,
                "Skipped {files} of Helm charts. Check a chart with `helm template CHART | podwright check -`."
            ),
            Skip::Kustomization => writeln!(
                f,
                "Skipped {}. Check the result with `kustomize build DIR | podwright check -`.",
                Count(count, "kustomization")
            ),
            Skip::Patch => {
                writeln!(f, "Skipped {} that kustomize uses as a patch or as data.", Count(count, "input"))
            }
            Skip::CommentedOut => writeln!(f, "Skipped {files} that a kustomization has commented out."),
            Skip::NotManifest => {
                writeln!(
                    f,
                    "Skipped {files} with no Kubernetes object. Name a file to have it checked anyway."
                )
            }
        }
    }

    fn kinds_without_schema(&self) -> String {
        let mut kinds: Vec<_> = self.0.kinds_without_schema.iter().collect();
        kinds.sort_by_key(|&(_, count)| Reverse(count));
        let named =
            kinds.iter().take(MOST_KINDS_NAMED).map(|(kind, count)| format!("{} ({count})", Printable(kind)));
        let others = kinds.len().saturating_sub(MOST_KINDS_NAMED);
        let others = (others > 0).then(|| format!("and {}", Count(others, "other kind")));
        named.chain(others).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.0, self.1, if self.0 == 1 { "" } else { "s" })
    }
}
