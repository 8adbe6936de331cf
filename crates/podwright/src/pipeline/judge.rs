//! From the text of documents to their verdicts. All of this runs on any core.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use podwright_check::across::Facts;
use podwright_check::custom::Definitions;
use podwright_check::{Checker, Status, Verdict, manifest};
use podwright_document::view::{Field, View};
use podwright_document::{Finding, Findings, Node, Origin, Quoted, Source, parse};

use super::allow::Allowances;
use super::read::{Feed, Pass, for_each_batch};
use super::{MISSING_SCHEMA, Options, Resource, Skip, definitions};
use crate::input::Input;
use crate::repository::{self, FLUX_GROUP, FluxBuild, Rendering, Repository};

/// What the cores share. Whatever takes a second pass over the inputs is made when it is first needed.
pub(super) struct Judge<'r> {
    options: &'r Options,
    feeds: &'r [Feed],
    repository: &'r Repository,
    built_in: Checker,
    supplied: Mutex<Definitions>,
    custom: OnceLock<Checker>,
    flux: OnceLock<Vec<FluxBuild>>,
}

/// The text of a document, and the objects in it.
pub(super) struct Parsed {
    source: Arc<Source>,
    objects: Vec<manifest::Object>,
}

/// A resource, and what is still needed of its document.
#[derive(Default)]
pub(super) struct Judged {
    pub(super) resource: Resource,
    /// Where it is, if it is checked against a profile.
    pub(super) origin: Origin,
    /// `false` if it may be some other YAML or JSON that happens to be in the folder.
    pub(super) is_manifest: bool,
    pub(super) facts: Option<Facts>,
    pub(super) is_patched: bool,
    pub(super) allowances: Option<Arc<Allowances>>,
    /// The size of the text that its findings keep in memory.
    pub(super) quoted_bytes: usize,
}

impl Parsed {
    pub(super) fn of(source: Arc<Source>) -> Self {
        Self { objects: parse(&source).map(manifest::objects).unwrap_or_default(), source }
    }
}

impl<'r> Judge<'r> {
    pub(super) fn new(
        options: &'r Options,
        supplied: Definitions,
        feeds: &'r [Feed],
        repository: &'r Repository,
    ) -> Self {
        let (custom, flux) = Default::default();
        Self {
            options,
            feeds,
            repository,
            built_in: options.checker(),
            supplied: supplied.into(),
            custom,
            flux,
        }
    }

    pub(super) fn documents(&self, input: &Input, parsed: &mut dyn Iterator<Item = Parsed>) -> Vec<Judged> {
        let rendering = input.path().map(|path| self.repository.rendering(path, &[])).unwrap_or_default();
        let is_expected = !matches!(input, Input::Found(_)) || rendering.steps() > 0;
        let mut all = Vec::with_capacity(parsed.size_hint().1.unwrap_or(0));
        for Parsed { source, objects } in parsed {
            let allowances = Some(Allowances::of(&source)).filter(|own| !own.is_empty()).map(Arc::new);
            let mut unweighed = source.text().len();
            for manifest::Object { mut root, findings } in objects {
                let start = root.as_ref().and_then(|root| root.origin.position()).unwrap_or(source.start());
                let is_manifest = is_expected || is_manifest(root.as_ref(), &source);
                let resource = Resource { findings, ..Resource::at(source.name(), start.line) };
                let judged = all.push_mut(Judged {
                    resource,
                    is_manifest,
                    allowances: allowances.clone(),
                    ..Judged::default()
                });
                if self.options.profile.is_some() {
                    judged.origin = root.as_ref().map_or_else(|| source.origin(0..0), |it| it.origin.clone());
                }
                if let Some(root) = &mut root {
                    let is_encrypted = input.path().is_some() && repository::remove_sops_metadata(root);
                    self.object(root, input, &rendering, is_encrypted, judged);
                }
                if !judged.resource.findings.is_empty() {
                    judged.quoted_bytes = std::mem::take(&mut unweighed);
                }
            }
        }
        all
    }

    fn object(
        &self,
        root: &Node,
        input: &Input,
        rendering: &Rendering<'_>,
        is_encrypted: bool,
        judged: &mut Judged,
    ) {
        let resource = &mut judged.resource;
        resource.name_after(root);
        if self.options.skip.iter().any(|kind| resource.is_of(kind)) {
            (resource.skipped, resource.findings) = (Some(Skip::Kind), Vec::new());
            return;
        }
        if rendering.steps() > 0 && repository::is_only_for_kustomize(root) {
            resource.skipped = Some(Skip::Patch);
            return;
        }
        let (mut verdict, mut unknown_values) = self.verdict(root, rendering, is_encrypted);
        judged.is_patched = rendering.patches(root);
        // Looking for Flux takes a pass over all files, and can only take findings away.
        if let Input::Found(path) = input
            && judged.is_manifest
            && !verdict.findings.is_empty()
            && self.repository.may_use_flux(root)
        {
            let with_flux = self.repository.rendering(path, self.flux());
            if with_flux.steps() > rendering.steps() {
                (verdict, unknown_values) = self.verdict(root, &with_flux, is_encrypted);
            }
        }
        if verdict.status == Status::Skipped {
            resource.skipped = Some(Skip::NoSchema);
            verdict
                .findings
                .extend(self.options.require_schemas.then(|| missing_schema(root)).into_iter().flatten());
        } else {
            resource.unknown_values = unknown_values;
        }
        resource.findings.append(&mut verdict.findings);
        Finding::sort(&mut resource.findings);
        // A template is not yet the object that others will refer to.
        judged.facts = self.options.profile.is_none().then(|| Facts::of(root)).flatten();
    }

    fn verdict(&self, root: &Node, rendering: &Rendering<'_>, is_encrypted: bool) -> (Verdict, usize) {
        let judge = |checker: &Checker| {
            // A profile must not pass a value that nobody has seen, so in a template nothing is unknown.
            if let Some((profile, parameters)) = &self.options.profile
                && profile.is_template(root)
            {
                return (profile.check(root, parameters, checker), 0);
            }
            let (findings, unknown_values) = rendering.unknowns(root, is_encrypted);
            (checker.check_with(root, findings), unknown_values)
        };
        match self.custom.get() {
            Some(checker) => judge(checker),
            None => Some(judge(&self.built_in))
                .filter(|(verdict, _)| verdict.status != Status::Skipped)
                .unwrap_or_else(|| judge(self.custom())),
        }
    }

    /// The checker that knows the supplied definitions and those in the input, wherever they are.
    fn custom(&self) -> &Checker {
        self.custom.get_or_init(|| {
            let mut all = std::mem::take(&mut *self.supplied.lock().unwrap_or_else(PoisonError::into_inner));
            // What is wrong with an input is reported when its turn comes.
            definitions::gather(self.feeds, &mut all);
            self.options.checker().with_definitions(all)
        })
    }

    fn flux(&self) -> &[FluxBuild] {
        let may_be_flux =
            |source: Arc<Source>| source.text().contains(FLUX_GROUP).then(|| parse(&source)?.root)?;
        let builds_in = |input: &Input, roots: &mut dyn Iterator<Item = Option<Node>>| {
            roots.filter_map(|root| self.repository.flux_build(input.path()?, &root?)).collect()
        };
        self.flux.get_or_init(|| {
            let mut builds = Vec::new();
            let Ok(()) = for_each_batch(self.feeds, Pass::Surroundings, may_be_flux, builds_in, |_, part| {
                builds.extend(part.into_iter().flatten());
                Ok::<_, Infallible>(())
            });
            builds
        })
    }
}

fn is_manifest(root: Option<&Node>, source: &Source) -> bool {
    // Only a document that is too large has no text, and it must not be passed over.
    let text = source.text();
    root.map_or_else(|| text.is_empty() || repository::mentions_manifest(text), repository::is_manifest)
}

fn missing_schema(root: &Node) -> Vec<Finding> {
    let (object, mut findings) = (Field::root(root), Findings::new());
    let (kind, api_version) = (object.child("kind"), object.child("apiVersion"));
    findings.error(MISSING_SCHEMA, kind, format!("there is no schema for {kind} in {api_version}")).help(
        format!(
            "supply one with `--crds` or `--schemas`, or pass `--skip` with {}",
            Quoted(kind.node().and_then(Node::as_str).unwrap_or_default())
        ),
    );
    findings.finish(root)
}
