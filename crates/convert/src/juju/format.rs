//! The fields of each version of the pod spec.

use podwright_check::api::admissionregistration_v1::{MutatingWebhook, ValidatingWebhook};
use podwright_check::api::apiextensions_v1::{
    CustomResourceColumnDefinition, CustomResourceDefinitionNames, CustomResourceSubresources,
    CustomResourceValidation, SelectableField, WebhookClientConfig, WebhookConversion,
};
use podwright_check::api::core_v1::{
    PodReadinessGate, PodSecurityContext, Probe, SecurityContext, ServiceSpec, TypedLocalObjectReference,
};
use podwright_check::api::networking_v1::{IngressBackend, IngressServiceBackend, IngressTLS};
use podwright_check::api::rbac_v1::PolicyRule;
use podwright_check::schema::Type;

use crate::shape::Shape::{self, Any, Dict, Flag, Kubernetes, List, OneOf, Record, ScalarOr, Text};
use crate::shape::{Key, optional, required};

/// The versions of the format. There is no version 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    Legacy,
    Two,
    Three,
}

impl Version {
    pub(super) const fn shape(self) -> Shape {
        match self {
            Self::Legacy => Record(&[TOP, LEGACY_TOP, POD]),
            Self::Two => Record(&[TOP, V2_TOP]),
            Self::Three => Record(&[TOP, V3_TOP]),
        }
    }

    /// The keys of a container's variables and of its volumes.
    pub(super) const fn container_keys(self) -> [&'static str; 2] {
        if matches!(self, Self::Three) { ["envConfig", "volumeConfig"] } else { ["config", "files"] }
    }
}

const INT32: Shape = Kubernetes(Type::Int32);
const INT_OR_STRING: Shape = Kubernetes(Type::IntOrString);
const QUANTITY: Shape = Kubernetes(Type::Quantity);
const TEXTS: Shape = List(&Text);
const TEXT_MAP: Shape = Dict(&Text);
const NAME: &[Key] = &[required("name", Text)];
const META: &[Key] =
    &[required("name", Text), optional("labels", TEXT_MAP), optional("annotations", TEXT_MAP)];

const TOP: &[Key] = &[
    optional("version", Any),
    optional("service", SERVICE),
    optional("configMaps", Dict(&TEXT_MAP)),
    optional("omitServiceFrontend", Flag),
];
const LEGACY_TOP: &[Key] = &[
    required("containers", LEGACY_CONTAINERS),
    optional("initContainers", LEGACY_CONTAINERS),
    optional("serviceAccountName", Text),
    optional("automountServiceAccountToken", Flag),
    optional("customResourceDefinitions", Dict(&BETA_DEFINITION)),
];
const V2_TOP: &[Key] = &[
    required("containers", List(&Record(&[CONTAINER, OLD_CONTAINER, KUBERNETES]))),
    optional("serviceAccount", Record(&[TOKEN, ROLE])),
    optional("kubernetesResources", Record(&[RESOURCES, V2_RESOURCES])),
];
const V3_TOP: &[Key] = &[
    required("containers", List(&Record(&[CONTAINER, V3_CONTAINER, KUBERNETES]))),
    optional("serviceAccount", Record(&[TOKEN, ROLES])),
    optional("kubernetesResources", Record(&[RESOURCES, V3_RESOURCES])),
];

const SERVICE: Shape = Record(&[&[
    optional("annotations", TEXT_MAP),
    optional("scalePolicy", OneOf(&["parallel", "serial"])),
    optional(
        "updateStrategy",
        Record(&[&[required("type", Text), optional("rollingUpdate", ROLLING_UPDATE)]]),
    ),
]]);
const ROLLING_UPDATE: Shape = Record(&[&[
    optional("maxUnavailable", INT_OR_STRING),
    optional("maxSurge", INT_OR_STRING),
    optional("partition", INT32),
]]);

/// All but the first two are fields of a Kubernetes pod's spec.
pub(super) const POD: &[Key] = &[
    optional("labels", TEXT_MAP),
    optional("annotations", TEXT_MAP),
    optional("restartPolicy", Text),
    optional("activeDeadlineSeconds", Shape::Int),
    optional("terminationGracePeriodSeconds", Shape::Int),
    optional("securityContext", Kubernetes(PodSecurityContext::SCHEMA)),
    optional("readinessGates", List(&Kubernetes(PodReadinessGate::SCHEMA))),
    optional("dnsPolicy", Text),
    optional("hostNetwork", Flag),
    optional("hostPID", Flag),
    optional("priorityClassName", Text),
    optional("priority", INT32),
];

// Containers.

const CONTAINER: &[Key] = &[
    required("name", Text),
    optional("init", Flag),
    optional("image", Text),
    optional("imageDetails", IMAGE_DETAILS),
    optional("imagePullPolicy", Text),
    optional("ports", List(&PORT)),
    optional("command", TEXTS),
    optional("args", TEXTS),
    optional("workingDir", Text),
];
const IMAGE_DETAILS: Shape =
    Record(&[&[optional("imagePath", Text), optional("username", Text), optional("password", Text)]]);
const PORT: Shape =
    Record(&[&[optional("name", Text), optional("containerPort", INT32), optional("protocol", Text)]]);
/// Fields of a Kubernetes container, which the legacy format has on its own.
pub(super) const PROBES_AND_SECURITY: &[Key] = &[
    optional("livenessProbe", Kubernetes(Probe::SCHEMA)),
    optional("readinessProbe", Kubernetes(Probe::SCHEMA)),
    optional("startupProbe", Kubernetes(Probe::SCHEMA)),
    optional("securityContext", Kubernetes(SecurityContext::SCHEMA)),
];
const KUBERNETES: &[Key] = &[optional("kubernetes", Record(&[PROBES_AND_SECURITY]))];
const LEGACY_CONTAINERS: Shape = List(&Record(&[CONTAINER, OLD_CONTAINER, PROBES_AND_SECURITY]));
const OLD_CONTAINER: &[Key] = &[
    optional("config", VARIABLES),
    optional("files", List(&Record(&[MOUNT, &[optional("files", TEXT_MAP)]]))),
];
const V3_CONTAINER: &[Key] =
    &[optional("envConfig", VARIABLES), optional("volumeConfig", List(&Record(&[MOUNT, VOLUME_SOURCES])))];

const VARIABLES: Shape = Dict(&ScalarOr(&Record(&[VARIABLE_FORMS])));
pub(super) const VARIABLE_FORMS: &[Key] = &[
    optional("field", Record(&[&[required("path", Text), optional("api-version", Text)]])),
    optional(
        "resource",
        Record(&[&[
            required("resource", Text),
            optional("container-name", Text),
            optional("divisor", QUANTITY),
        ]]),
    ),
    optional("secret", VARIABLE_REFERENCE),
    optional("config-map", VARIABLE_REFERENCE),
];
const VARIABLE_REFERENCE: Shape = Record(&[NAME, &[optional("key", Text), optional("optional", Flag)]]);

const MOUNT: &[Key] = &[required("name", Text), required("mountPath", Text)];
pub(super) const VOLUME_SOURCES: &[Key] = &[
    optional("files", List(&Record(&[FILE, &[optional("content", Text)]]))),
    optional("hostPath", Record(&[&[required("path", Text), optional("type", Text)]])),
    optional("emptyDir", Record(&[&[optional("medium", Text), optional("sizeLimit", QUANTITY)]])),
    optional("configMap", VOLUME_REFERENCE),
    optional("secret", VOLUME_REFERENCE),
];
const FILE: &[Key] = &[required("path", Text), optional("mode", INT32)];
const VOLUME_REFERENCE: Shape = Record(&[
    NAME,
    &[optional("defaultMode", INT32), optional("files", List(&Record(&[&[required("key", Text)], FILE])))],
]);

// Accounts.

const TOKEN: &[Key] = &[optional("automountServiceAccountToken", Flag)];
pub(super) const ROLE: &[Key] =
    &[optional("global", Flag), required("rules", List(&Kubernetes(PolicyRule::SCHEMA)))];
const ROLES: &[Key] = &[required("roles", List(&Record(&[&[optional("name", Text)], ROLE])))];

// Other objects.

const RESOURCES: &[Key] = &[
    optional("pod", Record(&[POD])),
    optional("secrets", List(&SECRET)),
    optional("customResources", Dict(&List(&Dict(&Any)))),
    optional("ingressResources", List(&Record(&[META, &[optional("spec", INGRESS)]]))),
];
const V2_RESOURCES: &[Key] = &[
    optional("customResourceDefinitions", Dict(&BETA_DEFINITION)),
    optional("mutatingWebhookConfigurations", Dict(&MUTATING)),
    optional("validatingWebhookConfigurations", Dict(&VALIDATING)),
    optional("serviceAccounts", List(&Record(&[NAME, TOKEN, ROLE]))),
];
const V3_RESOURCES: &[Key] = &[
    optional("services", List(&Record(&[META, &[optional("spec", Kubernetes(ServiceSpec::SCHEMA))]]))),
    optional("customResourceDefinitions", List(&Record(&[META, &[required("spec", EITHER_DEFINITION)]]))),
    optional("mutatingWebhookConfigurations", List(&Record(&[META, &[required("webhooks", MUTATING)]]))),
    optional("validatingWebhookConfigurations", List(&Record(&[META, &[required("webhooks", VALIDATING)]]))),
    optional("serviceAccounts", List(&Record(&[NAME, TOKEN, ROLES]))),
];
pub(super) const WEBHOOK_KEYS: [&str; 2] =
    ["mutatingWebhookConfigurations", "validatingWebhookConfigurations"];

const SECRET: Shape = Record(&[&[
    required("name", Text),
    optional("type", Text),
    optional("annotations", TEXT_MAP),
    optional("data", Dict(&Kubernetes(Type::Bytes))),
    optional("stringData", TEXT_MAP),
]]);
// Webhooks have the same fields in v1beta1 as in v1.
const MUTATING: Shape = List(&Kubernetes(MutatingWebhook::SCHEMA));
const VALIDATING: Shape = List(&Kubernetes(ValidatingWebhook::SCHEMA));

// No supported release has the v1beta1 types below, so the schema table lacks them. Where both v1 and
// v1beta1 may be written, the shape has the fields of both, and validation refuses a mixture.

const INGRESS: Shape = Record(&[&[
    optional("ingressClassName", Text),
    optional("tls", List(&Kubernetes(IngressTLS::SCHEMA))),
    optional("defaultBackend", Kubernetes(IngressBackend::SCHEMA)),
    optional("backend", Record(&[BETA_BACKEND])),
    optional("rules", List(&Record(&[&[optional("host", Text), optional("http", HTTP)]]))),
]]);
const HTTP: Shape = Record(&[&[optional("paths", List(&INGRESS_PATH))]]);
const INGRESS_PATH: Shape = Record(&[&[
    optional("path", Text),
    optional("pathType", Text),
    optional(
        "backend",
        Record(&[BETA_BACKEND, &[optional("service", Kubernetes(IngressServiceBackend::SCHEMA))]]),
    ),
]]);
const BETA_BACKEND: &[Key] = &[
    optional("serviceName", Text),
    optional("servicePort", INT_OR_STRING),
    optional("resource", Kubernetes(TypedLocalObjectReference::SCHEMA)),
];

const BETA_DEFINITION: Shape = Record(&[
    DEFINITION,
    &[
        optional("versions", List(&Record(&[DEFINED_VERSION, BETA_COLUMNS]))),
        optional("conversion", Record(&[CONVERSION])),
    ],
    BETA_COLUMNS,
]);
const EITHER_DEFINITION: Shape = Record(&[
    DEFINITION,
    &[
        optional("versions", List(&Record(&[DEFINED_VERSION, V1_DEFINED_VERSION]))),
        optional(
            "conversion",
            Record(&[CONVERSION, &[optional("webhook", Kubernetes(WebhookConversion::SCHEMA))]]),
        ),
    ],
    BETA_COLUMNS,
]);
const DEFINITION: &[Key] = &[
    optional("group", Text),
    optional("names", Kubernetes(CustomResourceDefinitionNames::SCHEMA)),
    required("scope", OneOf(&["Namespaced", "Cluster"])),
    optional("version", Text),
    optional("validation", Kubernetes(CustomResourceValidation::SCHEMA)),
    optional("subresources", Kubernetes(CustomResourceSubresources::SCHEMA)),
    optional("preserveUnknownFields", Flag),
];
const DEFINED_VERSION: &[Key] = &[
    required("name", Text),
    optional("served", Flag),
    optional("storage", Flag),
    optional("deprecated", Flag),
    optional("deprecationWarning", Text),
    optional("schema", Kubernetes(CustomResourceValidation::SCHEMA)),
    optional("subresources", Kubernetes(CustomResourceSubresources::SCHEMA)),
];
const V1_DEFINED_VERSION: &[Key] = &[
    optional("additionalPrinterColumns", List(&Kubernetes(CustomResourceColumnDefinition::SCHEMA))),
    optional("selectableFields", List(&Kubernetes(SelectableField::SCHEMA))),
];
const BETA_COLUMNS: &[Key] = &[optional("additionalPrinterColumns", List(&BETA_COLUMN))];
const BETA_COLUMN: Shape = Record(&[&[
    optional("name", Text),
    optional("type", Text),
    optional("format", Text),
    optional("description", Text),
    optional("priority", INT32),
    optional("JSONPath", Text),
]]);
const CONVERSION: &[Key] = &[
    optional("strategy", Text),
    optional("webhookClientConfig", Kubernetes(WebhookClientConfig::SCHEMA)),
    optional("conversionReviewVersions", TEXTS),
];
