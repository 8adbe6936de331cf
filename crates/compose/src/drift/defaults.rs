//! What the server fills in or leaves out without changing an object's meaning.

use podwright_document::Node;
use podwright_document::view::Field;

use crate::layout::name_of;
use crate::text::{is_blank, scalar_text};

/// Whether the field means the same with this value as when it is absent.
pub(super) fn is_implied(key: &str, value: &Node) -> bool {
    if value.as_map().is_some() {
        // Elsewhere even an empty map makes a choice, as in `emptyDir: {}`.
        let is_plain = matches!(
            key,
            "securityContext" | "capabilities" | "resources" | "metadata" | "limits" | "requests"
        );
        return is_plain && value.entries().iter().all(|entry| is_implied(&entry.key, &entry.node));
    }
    let Some(text) = scalar_text(value).filter(|_| !is_blank(value)) else { return is_blank(value) };
    let default = match key {
        "imagePullPolicy" | "pullPolicy" | "priority" | "preemptionPolicy" => return true,
        "hostNetwork"
        | "hostPID"
        | "hostIPC"
        | "shareProcessNamespace"
        | "privileged"
        | "readOnly"
        | "optional"
        | "readOnlyRootFilesystem"
        | "stdin"
        | "stdinOnce"
        | "tty"
        | "paused"
        | "suspend"
        | "manualSelector" => "false",
        "enableServiceLinks" | "hostUsers" => "true",
        "hostPort" | "initialDelaySeconds" | "divisor" | "minReadySeconds" | "partition" => "0",
        "timeoutSeconds" | "successThreshold" => "1",
        "failureThreshold" => "3",
        "periodSeconds" => "10",
        "terminationGracePeriodSeconds" => "30",
        "defaultMode" => "420",
        "expirationSeconds" => "3600",
        "apiVersion" => "v1",
        "dnsPolicy" => "ClusterFirst",
        "protocol" => "TCP",
        "restartPolicy" => "Always",
        "schedulerName" => "default-scheduler",
        "scheme" => "HTTP",
        "serviceAccountName" | "serviceAccount" => "default",
        "terminationMessagePath" => "/dev/termination-log",
        "terminationMessagePolicy" => "File",
        "volumeMode" => "Filesystem",
        _ => return false,
    };
    text == default
}

/// Whether the server's own admission adds this item to the list `key`.
pub(super) fn is_servers_item(key: &str, item: &Node, mounts_token: bool) -> bool {
    let text = |key| item.get(key).and_then(Node::as_str).unwrap_or_default();
    let is_token = mounts_token && name_of(item).starts_with("kube-api-access-");
    match key {
        "volumes" => is_token && item.get("projected").is_some_and(is_token_projection),
        "volumeMounts" => is_token && text("mountPath") == "/var/run/secrets/kubernetes.io/serviceaccount",
        "tolerations" => {
            matches!(text("key"), "node.kubernetes.io/not-ready" | "node.kubernetes.io/unreachable")
        }
        // They come from the pod's service account.
        "imagePullSecrets" => true,
        _ => false,
    }
}

/// On the host's network, the server sets each `hostPort` to its `containerPort`.
pub(super) fn mirrors_container_port(port: Field<'_>) -> bool {
    port.child("hostPort").peek() == port.child("containerPort").peek()
}

fn is_token_projection(projected: &Node) -> bool {
    projected
        .get("sources")
        .is_some_and(|sources| sources.items().iter().all(|it| it.get("secret").is_none()))
}
