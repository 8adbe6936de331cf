//! Names stay text in the messages of every command. The formats of `check` have their own test.

use podwright::document::{Node, parse_str, to_yaml};

use super::{READERS, messages, run_on_text};

const HOSTILE: &str = "a\x1b[2J\r\n::error::\u{9b}\u{202e}";

/// Replaces every scalar at this depth, and adds a key to every map there. Returns whether the tree is so deep.
fn spoil(node: &mut Node, depth: usize) -> bool {
    let children: Vec<&mut Node> = match (depth, node.is_scalar(), node.as_map().is_some()) {
        (0, true, _) => {
            *node = HOSTILE.into();
            return true;
        }
        (0, ..) => {
            node.as_map_mut().into_iter().for_each(|map| map.insert(HOSTILE, HOSTILE));
            return true;
        }
        (_, _, true) => node.as_map_mut().unwrap().entries_mut().iter_mut().map(|it| &mut it.node).collect(),
        _ => node.as_list_mut().into_iter().flatten().collect(),
    };
    children.into_iter().fold(false, |any, child| spoil(child, depth - 1) | any)
}

#[test]
fn control_characters_stay_text_at_every_depth_of_every_file() {
    let mut escaped = 0;
    for reader in READERS {
        let sample = parse_str("sample", &reader.sample_text()).remove(0).root.unwrap();
        let spoilt = (0..).map_while(|depth| {
            let mut root = sample.clone();
            spoil(&mut root, depth).then(|| to_yaml(&root))
        });
        let arguments = reader.arguments.replace("-o json ", "");
        for text in spoilt.chain([format!("a: [{HOSTILE}")]) {
            let messages = messages(&arguments, run_on_text(&arguments, &text));
            let is_active = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
            let is_command = |line: &str| line.trim_start().starts_with("::error");
            assert!(
                !messages.contains(is_active) && !messages.lines().any(is_command),
                "{arguments}: {messages:?}"
            );
            escaped += usize::from(messages.contains("\\u{1b}[2J"));
        }
    }
    assert!(escaped > READERS.len(), "{escaped}");
}
