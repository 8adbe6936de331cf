//! `--help`, completions and man pages.

use crate::support::{Folder, podwright};

/// The help of a command and of all below it, each with its words.
fn helps(command: Vec<String>) -> Vec<(Vec<String>, String)> {
    let help = podwright(command.iter().map(String::as_str).chain(["--help"])).exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|&line| line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let below = listed
        .filter(|&name| name != "help")
        .flat_map(|name| helps([command.clone(), vec![name.into()]].concat()));
    below.collect::<Vec<_>>().into_iter().chain([(command, help)]).collect()
}

#[test]
fn every_help_opens_with_the_line_that_lists_its_command() {
    for (command, help) in helps(Vec::new()) {
        let Some((name, parent)) = command.split_last() else { continue };
        let listing = podwright(parent.iter().map(String::as_str).chain(["--help"])).exits(0).stdout;
        let listed = listing.lines().find_map(|line| line.strip_prefix(&format!("  {name} ")));
        assert_eq!(listed.map(str::trim), help.lines().next(), "{command:?}");
    }
}

#[test]
fn every_command_has_an_example_and_a_man_page() {
    let (helps, folder) = (helps(Vec::new()), Folder::with(&[]));
    folder.run(["man", "pages"]).exits(0);
    assert!(helps.len() > 10);
    for (command, help) in helps {
        let words = [vec!["podwright".into()], command].concat();
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&words.join(" ")), "{help}");
        assert!(folder.path().join(format!("pages/{}.1", words.join("-"))).is_file(), "{words:?}");
    }
    assert!(podwright(["man"]).exits(0).stdout.contains(".TH podwright 1"));
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(podwright(["completions", shell]).exits(0).stdout.contains("require-schemas"), "{shell}");
    }
}
