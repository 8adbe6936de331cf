//! The inputs of the action, and those that podwright adds.

use podwright_document::view::{Field, View};
use podwright_document::{Findings, Node, view_type};

use crate::objects::{as_typed, derived};
use crate::rules::{IMPORT_FORMAT, IMPORT_IGNORED, IMPORT_SURPRISE, IMPORT_VALUE};
use crate::shape::{Key, Shape, optional, required};

macro_rules! scalars {
    ($($name:literal)*) => { &[$(optional($name, Shape::Scalar)),*] };
}

/// The action's inputs that shape the objects.
pub(super) const SETTINGS: &[Key] = scalars![
    "providerStrategy" "containerCpu" "containerMemory" "containerNamespace" "kubeVolume" "kubeVolumeSize"
    "kubeStorageClass" "kubeConfig" "customImage" "maxRetainedWorkspaces" "orchestratorDebug"
];

/// The action's inputs that only the build reads, as variables.
pub(super) const PASSED_ON: &[Key] = scalars![
    "allowDirtyBuild" "androidExportType" "androidKeyaliasName" "androidKeyaliasPass" "androidKeystoreBase64"
    "androidKeystoreName" "androidKeystorePass" "androidSymbolType" "androidTargetSdkVersion"
    "androidVersionCode" "asyncOrchestrator" "awsCloudFormationEndpoint" "awsCloudWatchLogsEndpoint"
    "awsEcsEndpoint" "awsEndpoint" "awsKinesisEndpoint" "awsS3Endpoint" "awsStackName" "branch" "buildMethod"
    "buildName" "buildPlatform" "buildProfile" "buildsPath" "cacheKey" "cacheUnityInstallationOnMac"
    "chownFilesTo" "cloneDepth" "containerRegistryImageVersion" "containerRegistryRepository"
    "customParameters" "dockerCpuLimit" "dockerIsolationMode" "dockerMemoryLimit" "dockerWorkspacePath"
    "enableGpu" "finalHooks" "gitPrivateToken" "githubCheckId" "githubChecks" "githubOwner" "githubRepoName"
    "inputPullCommand" "manualExit" "orchestratorBranch" "orchestratorCluster" "orchestratorRepoName"
    "projectPath" "pullInputList" "rcloneRemote" "readInputFromOverrideList" "readInputOverrideCommand"
    "region" "resourceTracking" "runAsHostUser" "skipActivation" "sshAgent" "sshPublicKeysDirectoryPath"
    "storageProvider" "targetPlatform" "unityHubVersionOnMac" "unityLicensingServer" "unityVersion" "version"
    "versioning" "watchToEnd"
];

/// The action's inputs that hold hooks and steps, as they are once gathered.
pub(super) const HOOKS: &[Key] = &[
    optional("commandHooks", Shape::List(&COMMAND_HOOK)),
    optional("commandHookFiles", Shape::List(&COMMAND_HOOK)),
    optional("preBuildContainerHooks", STEPS),
    optional("postBuildContainerHooks", STEPS),
    optional("customJob", STEPS),
    optional(
        "containerHookFiles",
        Shape::List(&Shape::Record(&[SHELL_TEXT, STEP, &[required("hook", SIDES)]])),
    ),
];

/// The name in the action's manifest, and the one that its code reads.
pub(super) const SYNONYMS: [(&str, &str); 4] = [
    ("customCommandHooks", "commandHooks"),
    ("customHookFiles", "commandHookFiles"),
    ("preBuildSteps", "preBuildContainerHooks"),
    ("postBuildSteps", "postBuildContainerHooks"),
];

const ADDED_SCALARS: &[Key] = scalars![
    "image" "imagePullPolicy" "mountDir" "workingDir" "runNumber" "logServiceIp" "endpointHost" "hostPath"
    "tolerateDiskPressure" "stopHook" "activeDeadlineSeconds" "containerCpuLimit" "containerMemoryLimit"
    "serviceAccount" "serviceAccountToken" "workspaceName"
];
const ADDED: &[Key] = &[
    optional("script", COMMANDS),
    optional("env", Shape::Dict(&Shape::Scalar)),
    optional("secrets", SECRETS),
    optional("serviceAccountRules", Shape::List(&Shape::Dict(&Shape::Any))),
];
/// Gathering renames them, but they are still what a misspelt name may mean.
const MANIFEST_NAMES: &[Key] =
    scalars!["customCommandHooks" "customHookFiles" "preBuildSteps" "postBuildSteps"];

pub(super) const ALL: &[&[Key]] = &[ADDED, ADDED_SCALARS, SETTINGS, HOOKS, MANIFEST_NAMES, PASSED_ON];

const COMMANDS: Shape = Shape::OneOrMore(&Shape::Scalar);
const SIDES: Shape = Shape::OneOrMore(&Shape::OneOf(&["before", "after"]));
const SECRETS: Shape = Shape::List(&Shape::Record(&[
    &[required("name", Shape::Scalar)],
    scalars!["value" "fromEnv" "variable"],
]));
const SHELL_TEXT: &[Key] =
    &[optional("name", Shape::Scalar), required("commands", COMMANDS), optional("secrets", SECRETS)];
const COMMAND_HOOK: Shape = Shape::Record(&[
    SHELL_TEXT,
    &[required("hook", SIDES), optional("step", Shape::OneOrMore(&Shape::OneOf(&["setup", "build"])))],
]);
const STEP: &[Key] = scalars!["image" "allowFailure"];
const STEPS: Shape = Shape::OneOrMore(&Shape::Record(&[SHELL_TEXT, STEP, &[optional("hook", SIDES)]]));

view_type!(pub(super) Inputs: "The whole file, with its hooks gathered.");
view_type!(pub(super) Setting: "A value that the action reads as text, whatever YAML makes of it.");

impl<'a> Inputs<'a> {
    pub(super) fn get(self, name: &'a str) -> Setting<'a> {
        self.field().get(name)
    }

    pub(super) fn check(self, findings: &mut Findings) {
        Shape::Record(ALL).check(self.field(), findings);
        if let Some(strategy) = self.get("providerStrategy").given().filter(|it| it.or("") != "k8s") {
            let message = format!("the provider is {strategy}, but the objects are for `k8s`");
            findings.warning(IMPORT_IGNORED, strategy, message);
        }
        if let Some(config) = self.get("kubeConfig").given() {
            (findings
                .warning(IMPORT_IGNORED, config, "the kubeconfig is not passed on to the build")
                .on_key())
            .help("give it to `podwright run` or kubectl, as a file named by KUBECONFIG");
        }
        check_texts(self.field(), findings);
    }
}

impl<'a> Setting<'a> {
    /// The text as it was typed. Empty text means "use the default".
    pub(super) fn text(self) -> Option<&'a str> {
        as_typed(self.node()?).filter(|text| !text.is_empty())
    }

    pub(super) fn or(self, default: &'a str) -> &'a str {
        self.text().unwrap_or(default)
    }

    pub(super) fn given(self) -> Option<Self> {
        self.text().map(|_| self)
    }

    /// The text as a field of an object.
    pub(super) fn copy(self) -> Option<Node> {
        self.text().map(|text| derived(text, self))
    }

    fn as_flag(self) -> Option<bool> {
        self.node()?.as_bool().or_else(|| self.text()?.to_ascii_lowercase().parse().ok())
    }

    /// Whether a switch is on.
    pub(super) fn is_on(self, findings: &mut Findings) -> bool {
        if self.given().is_some() && self.as_flag().is_none() {
            findings.error(IMPORT_VALUE, self, format!("expected `true` or `false`, found {self}"));
        }
        self.as_flag() == Some(true)
    }

    /// The text of an option that is off unless given, and for which `true` stands for `usual`.
    pub(super) fn switched(self, usual: &'a str) -> Option<&'a str> {
        self.as_flag().map_or_else(|| self.text(), |is_on| is_on.then_some(usual))
    }

    pub(super) fn count(self, findings: &mut Findings) -> Option<i64> {
        let count = self.text()?.parse().ok().filter(|&count| count >= 0);
        if count.is_none() {
            findings.error(IMPORT_VALUE, self, format!("expected a whole number, 0 or more, found {self}"));
        }
        count
    }

    /// A container can neither start in a relative folder nor mount one.
    pub(super) fn absolute_path(self, findings: &mut Findings) -> Option<&'a str> {
        let path = self.text()?;
        if !path.starts_with('/') {
            findings.error(IMPORT_VALUE, self, format!("{self} is not an absolute path"));
        }
        Some(path)
    }

    pub(super) fn report_missing(self, findings: &mut Findings) {
        findings.error(IMPORT_FORMAT, self, format!("`{}` is required", self.key()));
    }
}

/// Warns of each of `names` that is given, though it has no effect `because` of something else.
pub(super) fn warn_of_unused(
    inputs: Inputs<'_>,
    names: &[&'static str],
    because: &str,
    findings: &mut Findings,
) {
    for unused in names.iter().filter_map(|name| inputs.get(name).present()) {
        findings.warning(IMPORT_IGNORED, unused, format!("this input has no effect {because}")).on_key();
    }
}

fn check_texts(field: Field<'_>, findings: &mut Findings) {
    match field.peek().and_then(Node::as_str) {
        Some(text) if text.contains('\0') => {
            findings.error(IMPORT_VALUE, field, "no command or variable can hold a NUL character");
        }
        Some(text) if text.contains("${{") => {
            (findings.warning(IMPORT_SURPRISE, field, "`${{ }}` is passed on as text, not evaluated"))
                .help("write the value itself, or for a secret, name a variable with `fromEnv`");
        }
        _ => {}
    }
    for child in field.items().chain(field.entries().map(|(_, child)| child)) {
        check_texts(child, findings);
    }
}
