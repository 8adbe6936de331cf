//! Mounts and volume sets.

use super::{App, CRON, Export, WEB, core, export, object, refused};

pub(super) const CLAIM_VOLUME: &str = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]";
const MOUNTING: App =
    App { container: "volumeMounts: [{name: data, mountPath: /data}]", pod: CLAIM_VOLUME, ..WEB };
const DATABASE: App = App {
    kind: "StatefulSet",
    name: "db",
    spec: "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}]",
    pod: "",
    ..MOUNTING
};

pub(super) fn claim(size: &str, fields: &str) -> String {
    let spec = format!(
        "spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}, {fields}}}"
    );
    core("PersistentVolumeClaim", "data", &spec)
}

fn claim_of_class(size: &str, parameters: &str) -> Export {
    let class = object(
        "storage.k8s.io/v1",
        "StorageClass",
        "disk",
        &format!("provisioner: a.io/b, parameters: {{{parameters}}}"),
    );
    export(&(claim(size, "storageClassName: disk") + &class))
}

fn mounting(source: &str, mount: &str) -> String {
    let pod = format!("volumes: [{{name: files, {source}}}]");
    let container = format!("volumeMounts: [{{name: files, mountPath: /srv, {mount}}}]");
    let sources = core("ConfigMap", "cm", "data: {a: x, b: x}") + &core("Secret", "se", "stringData: {c: x}");
    App { pod: &pod, container: &container, ..WEB }.text() + &sources
}

#[test]
fn f14_a_claim_in_any_container_makes_it_stateful() {
    let more_containers = "{name: side, image: a, volumeMounts: [{name: data, mountPath: /data}]}";
    App { container: "", more_containers, ..MOUNTING }
        .with(&claim("10Gi", ""))
        .spec("type", "stateful")
        .warns(&[]);
}

#[test]
fn f22_a_sub_path_of_a_volume_set_is_reported() {
    let container = "volumeMounts: [{name: data, mountPath: /data, subPath: x}]";
    App { container, ..DATABASE }
        .export()
        .container("volumes", "[{uri: cpln://volumeset/db-data, path: /data}]")
        .warns(&["loss subPath"]);
    App { container, ..MOUNTING }
        .with(&claim("10Gi", ""))
        .container("volumes", "[{uri: cpln://volumeset/data, path: /data}]")
        .warns(&["loss subPath"]);
}

#[test]
fn f23_sizes_are_converted_and_raised_to_the_minimum() {
    let sizes = [
        ("1Ti", "1024"),
        ("500Mi", "10"),
        ("21474836480", "20"),
        ("5Gi", "10"),
        ("100G", "100"),
        ("1T", "932"),
        ("10.5Gi", "11"),
    ];
    for (size, expected) in sizes {
        export(&claim(size, "")).has("volumeset/spec/initialCapacity", expected);
    }
    claim_of_class("20Gi", "type: io2")
        .has(
            "volumeset/spec",
            "{initialCapacity: 200, performanceClass: high-throughput-ssd, fileSystemType: ext4}",
        )
        .warns(&["change 20Gi", "loss provisioner"]);
}

#[test]
fn f24_the_file_system_comes_from_either_parameter() {
    for parameter in ["csi.storage.k8s.io/fstype: xfs", "fsType: xfs"] {
        claim_of_class("10Gi", parameter).has("volumeset/spec/fileSystemType", "xfs");
    }
    claim_of_class("10Gi", "fsType: btrfs")
        .has("volumeset/spec/fileSystemType", "ext4")
        .warns(&["loss provisioner", "loss fsType"]);
}

#[test]
fn a_bound_volume_gives_the_size_and_file_system() {
    let spec = "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 50Gi}, csi: {driver: a.io, volumeHandle: h, fsType: xfs}}";
    let bound = claim("10Gi", "volumeName: disk");
    export(&(bound.clone() + &core("PersistentVolume", "disk", spec))).has(
        "volumeset/spec",
        "{initialCapacity: 50, performanceClass: general-purpose-ssd, fileSystemType: xfs}",
    );
    assert_eq!(refused(&bound), ["reference disk"]);
    assert_eq!(MOUNTING.refused_with(""), ["reference data"]);
}

#[test]
fn f25_only_a_shared_claim_can_be_shared() {
    let (second, cron) =
        (App { name: "api", ..MOUNTING }, App { kind: "CronJob", spec: CRON.spec, ..MOUNTING });
    let (once, many) = (claim("10Gi", ""), claim("10Gi", "").replace("Once", "Many"));
    let shared = "{initialCapacity: 10, performanceClass: shared, fileSystemType: shared}";
    second.with(&(MOUNTING.text() + &many)).has("volumeset/spec", shared).warns(&[]);
    cron.with(&many).has("volumeset/spec", shared);
    App { spec: "replicas: 2", ..MOUNTING }.with(&many).has("volumeset/spec", shared).warns(&[]);
    MOUNTING.with(&many).has("volumeset/spec/fileSystemType", "ext4").warns(&["loss accessModes"]);
    assert_eq!(second.refused_with(&(MOUNTING.text() + &once)), ["unsupported data"]);
    assert_eq!(cron.refused_with(&once), ["unsupported data"]);
    App { spec: "replicas: 2", ..MOUNTING }.with(&once).warns(&["change data"]);
}

#[test]
fn f26_an_empty_dir_is_scratch_space_at_the_mount_path() {
    let expected = "[{uri: scratch://files, path: /srv}]";
    export(&mounting("emptyDir: {}", "subPath: x")).container("volumes", expected).warns(&["loss subPath"]);
    export(&mounting("emptyDir: null", "")).container("volumes", expected).warns(&[]);
}

#[test]
fn secrets_are_mounted_whole_or_by_key() {
    let items = "configMap: {name: cm, items: [{key: a, path: one}, {key: b, path: two}]}";
    for (source, mount, expected) in [
        ("secret: {secretName: se}", "readOnly: true", "[{uri: cpln://secret/se, path: /srv}]"),
        ("configMap: {name: cm}", "subPath: a", "[{uri: cpln://secret/cm.a, path: /srv}]"),
        (items, "", "[{uri: cpln://secret/cm.a, path: /srv/one}, {uri: cpln://secret/cm.b, path: /srv/two}]"),
        (items, "subPath: two", "[{uri: cpln://secret/cm.b, path: /srv}]"),
    ] {
        export(&mounting(source, mount)).container("volumes", expected).warns(&[]);
    }
    assert_eq!(refused(&mounting(items, "subPath: three")), ["reference three"]);
    export(&mounting("configMap: {name: cm}", "subPath: z")).warns(&["reference z"]);
}

#[test]
fn an_absent_config_map_does_not_reveal_a_secret_of_its_name() {
    export(&mounting("configMap: {name: se}", ""))
        .container("volumes", "[{uri: cpln://secret/se-config, path: /srv}]")
        .has("policy/targetLinks", "[//secret/se-config]")
        .warns(&["name se"]);
}

#[test]
fn f27_projected_sources_are_expanded() {
    let source =
        "projected: {sources: [{configMap: {name: cm}}, {secret: {name: se, items: [{key: c, path: p}]}}]}";
    export(&mounting(source, "")).container(
        "volumes",
        "[{uri: cpln://secret/cm.a, path: /srv/a}, {uri: cpln://secret/cm.b, path: /srv/b}, {uri: cpln://secret/se.c, path: /srv/p}]",
    );
    export(&mounting(source, "subPath: p"))
        .container("volumes", "[{uri: cpln://secret/se.c, path: /srv}]")
        .has("policy/targetLinks", "[//secret/se]");
    export(&mounting("projected: {sources: [{serviceAccountToken: {path: t}}]}", "subPath: t"))
        .container("volumes", "[]")
        .warns(&["loss t", "loss projected"]);
}

#[test]
fn f38_a_claim_and_a_template_may_share_a_name() {
    let names = DATABASE.with(&(MOUNTING.text() + &claim("10Gi", ""))).names();
    assert_eq!(names, ["workload web", "volumeset data", "workload db", "volumeset db-data"]);
    assert_eq!(
        DATABASE.refused_with(&claim("10Gi", "").replace("name: data", "name: db-data")),
        ["name data"]
    );
}
