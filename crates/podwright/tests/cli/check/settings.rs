//! Options, `podwright.toml` and comments.

use super::{check, config_map, verdicts};
use crate::support::{Folder, Outcome, command};

/// A Service whose two ports each get a warning, with comments at `@top`, `@list`, `@first` and `@second`.
const SERVICE: &str = "@top
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort
  ports: @list
  @first
  - name: a
    port: 80
    nodePort: 80
  - {name: b, port: 81, nodePort: 81} @second
";

fn service(place: &str, comment: &str) -> String {
    let places = ["@top", "@list", "@first", "@second"];
    places
        .iter()
        .fold(SERVICE.into(), |text, &own| text.replace(own, if own == place { comment } else { "" }))
}

#[test]
fn strict_fails_on_warnings_that_are_not_allowed() {
    let folder = Folder::with(&[("a.yaml", &service("", ""))]);
    assert_eq!(check(&folder, ".").exits(0).json()["summary"]["warnings"], 2);
    check(&folder, ". --strict").exits(1);
    check(&folder, ". --strict --allow cluster-state").exits(0);
    assert!(check(&folder, ". --allow cluster-stat").exits(2).stderr.contains("`cluster-state`"));
}

#[test]
fn a_comment_covers_its_field_and_no_other() {
    let [first, second] = [0, 1].map(|index| format!("warning cluster-state spec.ports[{index}].nodePort"));
    let allow = "# podwright: allow deprecated, cluster-state (our range is wider)";
    for (place, comment, left) in [
        ("@top", allow, vec![]),
        ("@list", allow, vec![]),
        ("@first", allow, vec![&*second]),
        ("@second", allow, vec![&*first]),
        ("@top", "# podwright: allow deprecated", vec![&*first, &*second]),
    ] {
        let stream = format!("{}---\n{}", config_map("a"), service(place, comment));
        for text in [stream.replace('\n', "\r\n"), stream] {
            assert_eq!(check(&Folder::with(&[("a.yaml", &text)]), ".").findings(), left, "{place}");
        }
    }
}

#[test]
fn a_comment_reaches_warnings_across_objects_but_no_error() {
    let twice = format!("{0}---\n# podwright: allow duplicate-object, invalid-name\n{0}", config_map("A"));
    assert_eq!(
        verdicts(&check(&Folder::with(&[("a.yaml", &twice)]), ".")),
        ["a.yaml invalid invalid-name"; 2]
    );
}

#[test]
fn kinds_are_skipped_in_any_spelling() {
    let folder = Folder::with(&[("a.yaml", "apiVersion: apps/v1\nkind: Deployment\n")]);
    for kinds in ["Deployment", "Pod,deployment", "Deployment.apps", "apps/v1/Deployment"] {
        assert_eq!(verdicts(&check(&folder, &format!(". --skip {kinds}")).exits(0)), ["a.yaml kind"]);
    }
    check(&folder, ". --skip Deployment.example.com,v1/Deployment").exits(1);
}

#[test]
fn exclusions_work_as_in_gitignore() {
    let (good, bad) = (config_map("good"), config_map("Bad"));
    let folder =
        Folder::with(&[("apps/a.yaml", &good), ("apps/vendor/b.gen.yaml", &bad), ("empty/.keep", "")]);
    for pattern in ["vendor", "apps/vendor/", "./apps/vendor", "*.gen.yaml", "**/vendor/**"] {
        for paths in [".", "apps", "apps/a.yaml apps/vendor/b.gen.yaml"] {
            assert_eq!(
                verdicts(&check(&folder, &format!("{paths} --exclude {pattern}"))),
                ["apps/a.yaml valid"]
            );
        }
    }
    check(&folder, ". --exclude /vendor").exits(1);
    check(&folder, ". --exclude {").exits(2);
    for pattern in ["vendor", "../apps/vendor"] {
        let args = ["check", "../apps", "--exclude", pattern];
        Outcome::of(command().current_dir(folder.path().join("empty")).args(args)).exits(0);
    }
}

#[test]
fn the_nearest_settings_file_counts_from_its_own_folder_and_yields_to_options() {
    let settings =
        "kubernetes-version = '1.33'\nexclude = ['apps/old']\nallow = ['cluster-state']\nstrict = true\n";
    let folder = Folder::with(&[
        ("podwright.toml", settings),
        ("apps/a.yaml", &service("", "")),
        ("apps/old/a.yaml", &config_map("Bad")),
    ]);
    let run = |args: &[&str]| {
        Outcome::of(command().current_dir(folder.path().join("apps")).args(["check", "."]).args(args))
    };
    assert_eq!(
        run(&[]).exits(0).stdout,
        "Checked 1 of 1 resource for Kubernetes 1.33: 1 valid, 0 invalid, 0 warnings.\n"
    );
    assert!(run(&["--kubernetes-version", "1.35"]).exits(0).stdout.contains("Kubernetes 1.35"));
    run(&["--no-config"]).exits(1);
}

#[test]
fn a_mistake_in_the_settings_file_is_shown_at_its_line() {
    for line in ["kubernetes-version = '1.9'", "exlude = []", "allow = ['nothing']", "pod-security = 'high'"]
    {
        let folder = Folder::with(&[
            ("podwright.toml", &format!("strict = true\n{line}\n")),
            ("a.yaml", &config_map("a")),
        ]);
        let stderr = check(&folder, ".").exits(2).stderr;
        assert!(stderr.contains("podwright.toml") && stderr.contains("line 2"), "{stderr}");
    }
}

#[test]
fn a_profile_comes_from_the_options_or_the_settings_file() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostPID: true, containers: [{name: a, image: a}]}}";
    let folder = Folder::with(&[("a.yaml", pod), ("b.yaml", &config_map("b"))]);
    check(&folder, ".").exits(0);
    let expected = verdicts(&check(&folder, ". --profile ci-runner").exits(1));
    assert!(expected[0].starts_with("a.yaml invalid") && expected[1] == "b.yaml valid", "{expected:?}");
    assert!(
        check(&folder, ". --profile ci-runner --set nothing=1")
            .exits(1)
            .stderr
            .contains("[invalid-parameter]")
    );

    folder.write("podwright.toml", "profile = 'ci-runner'");
    assert_eq!(verdicts(&check(&folder, ".")), expected);
}

#[test]
fn a_settings_file_may_be_utf16_is_bounded_and_is_never_echoed() {
    let folder = Folder::with(&[("a.yaml", &config_map("a"))]);
    let settings = "\u{feff}kubernetes-version = '1.33'\r\n";
    for bytes in [settings.encode_utf16().flat_map(u16::to_le_bytes).collect(), Vec::from(settings)] {
        folder.write("podwright.toml", bytes);
        assert_eq!(check(&folder, ".").exits(0).json()["kubernetesVersion"], "1.33");
    }
    folder.write("podwright.toml", "#".repeat(2 << 20));
    assert!(check(&folder, ".").exits(2).stderr.contains("larger than 1 MiB"));
    folder.write("podwright.toml", "{password: PLANTED\x1b[2J}");
    let stderr = check(&folder, ".").exits(2).stderr;
    assert!(stderr.contains("line 1, column 1") && !stderr.contains("PLANTED"), "{stderr}");
}
