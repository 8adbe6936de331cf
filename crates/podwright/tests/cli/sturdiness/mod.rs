//! What every command does with the same bad input.

#[cfg(unix)]
mod files;
#[cfg(target_os = "linux")]
mod limits;
mod secrets;
mod text;

use std::fs;

use crate::support::{Folder, Outcome, command, repository};

/// One file of one command. A new command gets these tests by adding its files to [`READERS`].
struct Reader {
    /// With `@` for the file, and other paths from `examples/`.
    arguments: &'static str,
    /// A file in `examples/` that it accepts.
    sample: &'static str,
}

const READERS: &[Reader] = &[
    Reader::new("check @", "yuanrong/agent.yaml"),
    Reader::new("compose @", "yuanrong/agent.yaml"),
    Reader::new("compose yuanrong/pod.yaml @", "yuanrong/pod.yaml"),
    Reader::new("compose --explain -p compose/profile.yaml --set job=a @", "compose/template.yaml"),
    Reader::new(
        "compose -p @ --set job=a compose/template.yaml compose/more-memory.yaml",
        "compose/profile.yaml",
    ),
    Reader::new("compose -p kandev --values @ compose/kandev-template.yaml", "compose/kandev-values.yaml"),
    Reader::new("drift -o json -p notebook --set user=a yuanrong/pod.yaml @", "yuanrong/pod.yaml"),
    Reader::new("export controlplane @", "yuanrong/agent.yaml"),
    Reader::new("import gameci --named-variables-only @", "gameci/build.yaml"),
    Reader::new("import juju --app a -n b --deployment-type stateful @", "juju/shop.yaml"),
    Reader::new("import yuanrong --template yuanrong/agent.yaml @", "yuanrong/instance.json"),
    Reader::new("import yuanrong --template @ yuanrong/instance.json", "yuanrong/agent.yaml"),
    Reader::new("relabel @ --record yuanrong/instance.json", "yuanrong/pod.yaml"),
    Reader::new("relabel yuanrong/pod.yaml --record @", "yuanrong/instance.json"),
    #[cfg(feature = "cluster")]
    Reader::new("status @", "status/pods.yaml"),
];

impl Reader {
    const fn new(arguments: &'static str, sample: &'static str) -> Self {
        Self { arguments, sample }
    }

    fn sample_text(&self) -> String {
        fs::read_to_string(repository().join("examples").join(self.sample)).unwrap()
    }
}

fn with_file<'a>(arguments: &'a str, file: &'a str) -> impl Iterator<Item = &'a str> {
    arguments.split(' ').map(move |word| if word == "@" { file } else { word })
}

fn run_on_file(arguments: &str, file: &str) -> Outcome {
    Outcome::of(command().current_dir(repository().join("examples")).args(with_file(arguments, file)))
}

fn run_on_text(arguments: &str, text: &str) -> Outcome {
    let folder = Folder::with(&[]);
    run_on_file(arguments, folder.write("input.yaml", text).to_str().unwrap())
}

/// All that a run wrote but the objects that it made.
fn messages(arguments: &str, outcome: Outcome) -> String {
    let reports = ["check", "drift", "status"].iter().any(|name| arguments.starts_with(name));
    if reports || outcome.status != 0 { outcome.stdout + &outcome.stderr } else { outcome.stderr }
}
