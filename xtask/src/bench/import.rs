//! The cases for `podwright import gameci` and `podwright import juju`.

use std::fs;

use super::case::Case;

const GAMECI: &str = "import gameci input.yaml --seed 1";
const JUJU: &str = "import juju input.yaml --app shop --namespace prod";

pub(super) fn cases() -> Vec<Case> {
    let mut cases =
        vec![case("import gameci: small", GAMECI, build(3)), case("import juju: small", JUJU, spec(1, 3))];
    for count in [1_000, 10_000] {
        cases.extend([
            case(&format!("import gameci: {count} variables"), GAMECI, build(count)),
            case(&format!("import juju: {count} variables"), JUJU, spec(1, count)),
            case(&format!("import juju: {count} containers"), JUJU, spec(count, 3)),
        ]);
    }
    cases
}

fn case(name: &str, args: &str, input: String) -> Case {
    Case::new(name, args, move |folder| Ok(fs::write(folder.join("input.yaml"), &input)?))
}

/// A build with a hook, and with one secret among every three variables.
fn build(variables: usize) -> String {
    let entries = |secret: bool| -> String {
        let numbers = (0..variables).filter(|number| (number % 3 == 0) == secret);
        numbers.map(|number| format!("  NAME_{number}: value-{number}-{secret}\n")).collect()
    };
    let hooks = "commandHooks: [{hook: after, commands: ls out}]";
    format!(
        "image: gcc:15\nscript: make player\n{hooks}\nenv:\n{}secrets:\n{}",
        entries(false),
        entries(true)
    )
}

/// A version 2 spec, which is upgraded first. Each container has a port and a file.
fn spec(containers: usize, variables: usize) -> String {
    let config: String = (0..variables).map(|number| format!("    NAME_{number}: value\n")).collect();
    let container = |number: usize| {
        format!(
            "- name: c{number}
  image: nginx:1.29
  ports: [{{name: p{number}, containerPort: {port}}}]
  files: [{{name: f{number}, mountPath: /etc/app, files: {{app.ini: a=1}}}}]
  config:
{config}",
            port = 1024 + number
        )
    };
    format!("version: 2\ncontainers:\n{}", (0..containers).map(container).collect::<String>())
}
