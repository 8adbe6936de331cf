//! What a file's surroundings say about it: whether Helm or kustomize owns it, and which of its values
//! they will fill in.

mod kustomization;
mod manifest;
mod rewrite;
mod unknown;

use std::path::{Component, Path, PathBuf};

use foldhash::{HashMap, HashSet};
use podwright_document::{Finding, Node};

use self::kustomization::{FILE_NAMES, Kustomization};
pub(crate) use self::manifest::{is_manifest, is_only_for_kustomize, mentions_manifest};
pub(crate) use self::unknown::{Rendering, remove_sops_metadata};
use crate::input::Input;
use crate::pipeline::Skip;

const CHART_FILE: &str = "Chart.yaml";
/// Text that every Flux Kustomization holds.
pub(crate) const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";

/// The charts and kustomizations among and above the inputs. All paths are absolute.
#[derive(Default)]
pub(crate) struct Repository {
    working_folder: PathBuf,
    charts: HashSet<PathBuf>,
    /// By folder.
    kustomizations: HashMap<PathBuf, Kustomization>,
    /// For a file or a folder, the folders whose kustomizations list it.
    listed_by: HashMap<PathBuf, Vec<PathBuf>>,
    /// The files that kustomizations mention as anything but resources.
    others: HashMap<PathBuf, Skip>,
    /// The names of all `vars`, each of which holds for a whole build.
    variables: HashSet<String>,
}

/// A Flux Kustomization, which builds a folder with changes of its own.
pub(crate) struct FluxBuild(Kustomization);

impl Repository {
    /// `roots` are the paths that the user named, and `inputs` what was found there.
    pub(crate) fn around<'a>(roots: impl Iterator<Item = &'a Path>, inputs: &[Input]) -> Self {
        let mut repository =
            Self { working_folder: std::env::current_dir().unwrap_or_default(), ..Self::default() };
        let marks_folder = |path: &&Path| {
            path.file_name()
                .is_some_and(|name| name == CHART_FILE || FILE_NAMES.iter().any(|own| name == *own))
        };
        let marked = inputs.iter().filter_map(Input::path).filter(marks_folder).filter_map(Path::parent);
        let mut folders: Vec<_> = marked.map(|folder| repository.absolute(folder)).collect();
        let mut seen = HashSet::default();
        for root in roots.filter(|&root| root != Path::new("-")) {
            for folder in repository.absolute(root).ancestors().skip(1) {
                let is_new = seen.insert(folder.to_owned());
                folders.extend(is_new.then(|| folder.to_owned()));
                if !is_new || folder.join(".git").exists() {
                    break;
                }
            }
        }
        seen.clear();
        while let Some(folder) = folders.pop() {
            if seen.insert(folder.clone()) {
                repository.visit(folder, &mut folders);
            }
        }
        repository
    }

    fn visit(&mut self, folder: PathBuf, further: &mut Vec<PathBuf>) {
        if folder.join(CHART_FILE).is_file() {
            self.charts.insert(folder.clone());
        }
        let Some(kustomization) = Kustomization::read(&folder, &self.working_folder) else { return };
        for listed in kustomization.resources.iter().chain(&kustomization.components) {
            self.listed_by.entry(listed.clone()).or_default().push(folder.clone());
            further.extend(listed.is_dir().then(|| listed.clone()));
        }
        self.others.extend(kustomization.patches.iter().map(|file| (file.clone(), Skip::Patch)));
        for file in &kustomization.commented_out {
            self.others.entry(file.clone()).or_insert(Skip::CommentedOut);
        }
        self.variables.extend(kustomization.variables.iter().cloned());
        self.kustomizations.insert(folder, kustomization);
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        join(&self.working_folder, path)
    }

    /// Why a file that was found in a folder is not checked, and what is wrong with it all the same.
    pub(crate) fn passes_over(&self, file: &Path) -> Option<(Skip, &[Finding])> {
        if self.charts.is_empty() && self.kustomizations.is_empty() {
            return None;
        }
        let file = self.absolute(file);
        let own = self.kustomizations.get(file.parent()?).filter(|kustomization| kustomization.file == file);
        match own {
            _ if self.is_part_of_chart(&file) => Some((Skip::HelmChart, &[])),
            Some(kustomization) => Some((Skip::Kustomization, &kustomization.findings)),
            None if self.listed_by.contains_key(&file) => None,
            None => Some((*self.others.get(&file)?, &[])),
        }
    }

    /// A chart's `crds`, and anything else that Helm does not render, are ordinary files.
    fn is_part_of_chart(&self, file: &Path) -> bool {
        let mut parts = file.ancestors().zip(file.ancestors().skip(1));
        parts.any(|(part, folder)| {
            let name = part.file_name().unwrap_or_default().to_string_lossy();
            let is_helms = matches!(&*name, "templates" | "files" | CHART_FILE) || name.starts_with("values");
            is_helms && self.charts.contains(folder)
        })
    }

    /// What the kustomizations that list `file`, directly or through others, and `flux` will do to it.
    pub(crate) fn rendering<'r>(&'r self, file: &Path, flux: &'r [FluxBuild]) -> Rendering<'r> {
        if self.kustomizations.is_empty() && flux.is_empty() {
            return Rendering::default();
        }
        let file = self.absolute(file);
        let listers = reachable(vec![&*file], |path| self.listed_by.get(path));
        let builds = flux.iter().map(|FluxBuild(build)| build).filter(|build| {
            build.resources.iter().any(|folder| listers.iter().any(|path| path.starts_with(folder)))
        });
        let mut appliers: Vec<_> = builds.collect();
        // A component changes the resources of whatever lists it.
        let components = appliers.iter().flat_map(|build| &build.components).map(PathBuf::as_path);
        let starts = listers.iter().copied().chain(components).collect();
        let folders = reachable(starts, |folder| Some(&self.kustomizations.get(folder)?.components));
        appliers.extend(folders.into_iter().filter_map(|folder| self.kustomizations.get(folder)));
        Rendering::new(appliers, &self.variables)
    }

    /// A repository that Flux has set up has a kustomization. A part of one may still have variables.
    pub(crate) fn may_use_flux(&self, object: &Node) -> bool {
        !self.kustomizations.is_empty()
            || object.origin.source().is_some_and(|source| source.text().contains("${"))
    }

    /// Reads a Flux Kustomization. Its path counts from the root of a source, which is taken to be the
    /// nearest folder above `file` that has such a path.
    pub(crate) fn flux_build(&self, file: &Path, object: &Node) -> Option<FluxBuild> {
        object.get("apiVersion")?.as_str()?.strip_prefix(FLUX_GROUP)?;
        let spec = object.get("spec")?;
        let path =
            Path::new(spec.get("path").and_then(Node::as_str).unwrap_or_default().trim_start_matches('/'));
        let file = self.absolute(file);
        let mut roots = file.ancestors().skip(1);
        let folder = if path.components().all(|part| part == Component::CurDir) {
            roots.find(|root| root.join(".git").exists())?.to_owned()
        } else {
            roots.map(|root| join(root, path)).find(|folder| folder.is_dir())?
        };
        Some(FluxBuild(Kustomization::of_flux(folder, spec)))
    }
}

/// The paths in `starts`, and all that `next` leads to from them.
fn reachable<'a>(
    mut starts: Vec<&'a Path>,
    next: impl Fn(&Path) -> Option<&'a Vec<PathBuf>>,
) -> HashSet<&'a Path> {
    let mut seen = HashSet::default();
    while let Some(path) = starts.pop() {
        if seen.insert(path) {
            starts.extend(next(path).into_iter().flatten().map(PathBuf::as_path));
        }
    }
    seen
}

/// Resolves `.` and `..` by their spelling, as kustomize does.
pub(crate) fn join(folder: &Path, path: &Path) -> PathBuf {
    let mut joined = folder.to_owned();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(joined.pop()),
            part => joined.push(part),
        }
    }
    joined
}
