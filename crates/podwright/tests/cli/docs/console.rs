//! In a `console` block, each `$` line is run from the root of the repository and must print what follows it.

use std::fs;

use super::{files, needs_missing_feature, shell, staleness};
use crate::support::repository;

#[test]
fn console_blocks_show_real_output() {
    let (mut commands, mut stale) = (0, Vec::new());
    for page in files(&repository(), "md") {
        let replayed = replay(&fs::read_to_string(&page).unwrap(), &mut commands);
        stale.extend(staleness(&page, &replayed));
    }
    assert!(commands > 0, "no console block was found");
    assert!(stale.is_empty(), "{}", stale.join("\n"));
}

/// The page with the output that its commands give now.
fn replay(page: &str, commands: &mut usize) -> String {
    let (mut replayed, mut in_console, mut keeps_output) = (String::new(), false, true);
    let mut lines = page.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            (in_console, keeps_output) = (line.trim_end() == "```console", true);
        }
        let Some(command) = line.strip_prefix("$ ").filter(|_| in_console) else {
            replayed += if keeps_output { line } else { "" };
            continue;
        };
        let mut command = command.to_owned();
        while command.ends_with("\\\n") || command.ends_with("|\n") {
            command += lines.next().unwrap();
        }
        replayed += &format!("$ {command}");
        keeps_output = needs_missing_feature(&command);
        if !keeps_output {
            *commands += 1;
            // Editors strip the spaces and blank lines that some output ends in.
            replayed.extend(
                shell(&command, &repository()).1.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]),
            );
        }
    }
    replayed
}

#[test]
fn replaying_replaces_only_the_output_of_console_blocks() {
    let page = |output| {
        format!("$ prose\n```console\n$ echo \\\n  new\n{output}\n```\n```sh\n$ echo no\nkept\n```\n")
    };
    assert_eq!(replay(&page("old"), &mut 0), page("new"));
}
