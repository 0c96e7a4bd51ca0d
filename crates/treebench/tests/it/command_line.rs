//! What all commands share.

use crate::support::Folder;

#[test]
fn every_help_has_an_example() {
    let folder = Folder::new();
    let help = folder.ok(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"learners"));
    for command in commands.into_iter().filter(|command| *command != "help") {
        let help = folder.ok(&[command, "--help"]).stdout;
        let (_, examples) =
            help.split_once("\nExample").unwrap_or_else(|| panic!("{command} has no example"));
        assert!(examples.contains(&format!("treebench {command}")), "{command}");
    }
}

#[test]
fn misspelt_names_get_a_suggestion() {
    let folder = Folder::new();
    folder.fails(&["lerners"], 2, "'learners'");
    folder.fails(&["learners", "majorty"], 2, "did you mean majority?");
}
