//! A marker is planted wherever a secret belongs, and then each line suffers each slip of the hand.

use super::{READERS, messages, run_on_text};
use crate::support::Folder;

const MARKER: &str = "PLANTED";
const SECRET: &str = "\
apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  password: PLANTED
";

/// The text, with one line lost, repeated, moved or mistyped.
fn slips(text: &str) -> impl Iterator<Item = String> {
    text.split_inclusive('\n').flat_map(move |line| {
        let slips = [
            String::new(),
            line.repeat(2),
            format!("    {line}"),
            line.replacen(": ", ":", 1),
            line.replacen(": ", ": \"", 1),
            line.replacen(':', "x:", 1),
            line.replace(MARKER, "{PLANTED}"),
            line.replace(MARKER, "[PLANTED]"),
        ];
        slips.into_iter().filter(move |slip| slip != line).map(move |slip| text.replacen(line, &slip, 1))
    })
}

/// Returns how many of the texts were refused.
#[track_caller]
fn assert_hidden(arguments: &str, texts: impl IntoIterator<Item = String>) -> usize {
    let is_refused = |text: &String| {
        let outcome = run_on_text(arguments, text);
        let (status, messages) = (outcome.status, messages(arguments, outcome));
        assert!(status <= 2 && !messages.contains(MARKER), "{arguments}\n{text}\n{messages}");
        status == 1
    };
    texts.into_iter().filter(is_refused).count()
}

#[test]
fn no_slip_shows_a_secret() {
    let folder = Folder::with(&[]);
    let profile =
        folder.write("p.yaml", "{profile: podwright/v1, name: p, parameters: {token: {secret: true}}}");
    let with_values = format!("compose -p {} --values @ yuanrong/pod.yaml", profile.display());
    let record = "instanceID: a\ncreateOptions:\n  DELEGATE_DECRYPT: '{\"accessKey\": \"PLANTED\"}'\n";
    for (arguments, text) in [
        ("check @", SECRET),
        ("compose @", SECRET),
        ("export controlplane @", SECRET),
        (&with_values, "token: PLANTED\n"),
        ("import gameci @", "gitPrivateToken: PLANTED\nsecrets:\n  - name: a\n    value: PLANTED\n"),
        ("import gameci @", "secrets:\n  a: PLANTED\n"),
        ("import juju --upgrade @", "containers:\n  - imageDetails:\n      password: PLANTED\n"),
        ("import juju --upgrade @", "kubernetesResources:\n  secrets:\n    - data:\n        key: PLANTED\n"),
        ("import yuanrong --template yuanrong/agent.yaml @", record),
        ("relabel yuanrong/pod.yaml --record @", record),
    ] {
        assert!(assert_hidden(arguments, slips(text)) > 2, "{arguments}");
    }
}

#[test]
fn no_format_shows_what_is_cut_off_a_secret() {
    let texts = [
        SECRET.replace("  password", "---\npassword"),
        SECRET.replace("  password: PLANTED", "---\na: b\n---\nPLANTED: ["),
        SECRET.replace("stringData:\n", ""),
    ];
    assert_eq!(assert_hidden("compose @", texts.clone()), texts.len());
    for format in ["pretty", "short", "json", "sarif", "junit", "github"] {
        assert_eq!(assert_hidden(&format!("check -o {format} @"), texts.clone()), texts.len());
    }
}

#[test]
fn a_secret_given_in_place_of_any_file_is_not_shown() {
    let one_line = r#"{"kind": "Secret", "apiVersion": "v1", "data": {"a": "PLANTED!"}}"#;
    for reader in READERS {
        assert_hidden(reader.arguments, [one_line, one_line.trim_end_matches('}')].map(str::to_owned));
    }
}
