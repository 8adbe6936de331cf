//! Which Jobs a run has, and which hooks surround each one's command.

use podwright_document::view::{Field, View};
use podwright_document::{Findings, Node};

use super::Caller;
use super::inputs::{Inputs, Setting, warn_of_unused};
use super::variables::{self, Rank, Variable};
use crate::rules::{IMPORT_CONFLICT, IMPORT_IGNORED, IMPORT_VALUE};
use crate::shape::one_or_more;

const DEFAULT_STEP_IMAGE: &str = "ubuntu";

/// Shell text that runs in another command's Job.
pub(super) struct Hook<'a> {
    field: Field<'a>,
    pub(super) secrets: Vec<Variable<'a>>,
}

/// One Job.
pub(super) struct Step<'a> {
    pub(super) name: &'a str,
    pub(super) commands: Field<'a>,
    pub(super) image: Option<Node>,
    pub(super) secrets: Vec<Variable<'a>>,
    pub(super) may_fail: bool,
    pub(super) is_build: bool,
}

/// A place in a Job's script: the side, and the phase of the main build or none for any Job.
type Position = (&'static str, Option<&'static str>);

/// The user's script is the whole of the `build` phase, so `setup` is empty and comes before it.
pub(super) const BEFORE_COMMAND: &[Position] =
    &[("before", None), ("before", Some("setup")), ("after", Some("setup")), ("before", Some("build"))];
pub(super) const AFTER_COMMAND: &[Position] = &[("after", Some("build")), ("after", None)];

impl<'a> Hook<'a> {
    pub(super) fn commands(&self) -> Field<'a> {
        self.field.child("commands")
    }

    pub(super) fn runs_in(&self, step: &Step<'_>) -> bool {
        step.is_build || !self.has_phase()
    }

    fn has_phase(&self) -> bool {
        words(self.field.child("step")).next().is_some()
    }

    fn is_at(&self, (side, phase): Position) -> bool {
        has_word(self.field.child("hook"), side)
            && phase.map_or(!self.has_phase(), |phase| has_word(self.field.child("step"), phase))
    }
}

/// The text of the hooks of `step` at each of `positions`, in order.
pub(super) fn texts_at(positions: &[Position], hooks: &[Hook<'_>], step: &Step<'_>) -> Vec<String> {
    let at = |&position| hooks.iter().filter(move |hook| hook.runs_in(step) && hook.is_at(position));
    positions.iter().flat_map(at).map(|hook| shell_text(hook.commands())).collect()
}

/// The lines of `script` or `commands`.
pub(super) fn shell_text(commands: Field<'_>) -> String {
    one_or_more(commands).map(|line| Setting::new(line).or("")).collect::<Vec<_>>().join("\n")
}

pub(super) fn hooks<'a>(inputs: Inputs<'a>, caller: &'a Caller, findings: &mut Findings) -> Vec<Hook<'a>> {
    let fields = ["commandHooks", "commandHookFiles"].map(|name| inputs.field().child(name).items());
    let read = |field: Field<'a>| {
        require_a_side(field, findings);
        let hook = Hook { field, secrets: variables::secrets(field, Rank::Secret, caller, findings) };
        if hook.has_phase() && inputs.get("customJob").is_set() {
            let message = "this hook never runs: `customJob` replaces the build and its phases";
            findings.warning(IMPORT_IGNORED, field.child("step"), message);
        }
        hook
    };
    fields.into_iter().flatten().map(read).collect()
}

/// The Jobs in the order in which they run.
pub(super) fn steps<'a>(inputs: Inputs<'a>, caller: &'a Caller, findings: &mut Findings) -> Vec<Step<'a>> {
    if let Some(custom) = inputs.get("customJob").present() {
        let replaced = [
            "script",
            "image",
            "customImage",
            "preBuildContainerHooks",
            "postBuildContainerHooks",
            "containerHookFiles",
        ];
        warn_of_unused(inputs, &replaced, "with `customJob`, which replaces the whole build", findings);
        if one_or_more(custom.field()).next().is_none() {
            findings.error(IMPORT_VALUE, custom, "`customJob` has no steps");
        }
        return inline_steps(custom.field(), None, caller, findings);
    }
    let from_files = inputs.field().child("containerHookFiles").items();
    from_files.clone().for_each(|field| require_a_side(field, findings));
    let [mut steps, later] = [("preBuildContainerHooks", "before"), ("postBuildContainerHooks", "after")]
        .map(|(name, side)| {
            let mut steps = inline_steps(inputs.field().child(name), Some(side), caller, findings);
            let on_this_side = from_files.clone().filter(|field| has_word(field.child("hook"), side));
            steps.extend(on_this_side.map(|field| step(field, caller, findings)));
            steps
        });
    steps.push(build(inputs, findings));
    steps.extend(later);
    steps
}

fn inline_steps<'a>(
    list: Field<'a>,
    side: Option<&str>,
    caller: &'a Caller,
    findings: &mut Findings,
) -> Vec<Step<'a>> {
    let read = |field: Field<'a>| {
        let hook = field.child("hook");
        if words(hook).any(|word| Some(word) != side) {
            findings.warning(IMPORT_IGNORED, hook, "`hook` places only a step that is in a file");
        }
        step(field, caller, findings)
    };
    one_or_more(list).map(read).collect()
}

fn step<'a>(field: Field<'a>, caller: &'a Caller, findings: &mut Findings) -> Step<'a> {
    Step {
        name: field.get::<Setting>("name").or("step"),
        commands: field.child("commands"),
        image: field.get::<Setting>("image").copy().or_else(|| Some(DEFAULT_STEP_IMAGE.into())),
        secrets: variables::secrets(field, Rank::StepSecret, caller, findings),
        may_fail: field.get::<Setting>("allowFailure").is_on(findings),
        is_build: false,
    }
}

fn build<'a>(inputs: Inputs<'a>, findings: &mut Findings) -> Step<'a> {
    let (script, image, custom_image) =
        (inputs.get("script"), inputs.get("image"), inputs.get("customImage"));
    if one_or_more(script.field()).next().is_none() {
        script.report_missing(findings);
    }
    match (image.text(), custom_image.text()) {
        (None, None) if !image.is_set() && !custom_image.is_set() => image.report_missing(findings),
        (Some(one), Some(other)) if one != other => {
            (findings.error(IMPORT_CONFLICT, image, "`image` and `customImage` name different images"))
                .see(custom_image, "the other image");
        }
        _ => {}
    }
    let image = image.copy().or_else(|| custom_image.copy());
    Step {
        name: "build",
        commands: script.field(),
        image,
        secrets: Vec::new(),
        may_fail: false,
        is_build: true,
    }
}

/// The format lets empty text stand for a word, but a hook with only that would never run.
fn require_a_side(entry: Field<'_>, findings: &mut Findings) {
    let hook = entry.child("hook");
    if hook.is_set() && words(hook).next().is_none() {
        findings.error(IMPORT_VALUE, hook, "expected `before` or `after`");
    }
}

fn words(field: Field<'_>) -> impl Iterator<Item = &str> {
    one_or_more(field).filter_map(|word| Setting::new(word).text())
}

fn has_word(field: Field<'_>, wanted: &str) -> bool {
    words(field).any(|word| word == wanted)
}
