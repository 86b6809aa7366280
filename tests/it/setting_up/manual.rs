//! The man page and shell completions.

use crate::support::Project;
use std::process::Command;

#[test]
fn the_man_page_has_a_section_for_each_command_with_its_options() {
    let page = Project::empty().call(&["man"]).exits(0).says(".TH stillframe 1").stdout;
    let install = page.split(".SH ").find(|section| section.starts_with("\"STILLFRAME INSTALL\""));
    assert!(install.unwrap().contains(r"\-\-mirror"), "{page}");
    assert!(page.contains(".SH \"STILLFRAME RUN\"") && page.contains(".SH \"EXIT STATUS\""));
}

#[test]
fn bash_completes_commands_and_options() {
    let project = Project::empty();
    project.write("completions", project.call(&["completions", "bash"]).exits(0).stdout);
    let complete = |line: &str| {
        let script = r#"source completions; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _stillframe stillframe "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
        let mut bash = Command::new("bash");
        project.finish(bash.args(["-c", script, line]).current_dir(project.root())).stdout
    };
    assert_eq!(complete("stillframe app"), "approve\n");
    assert_eq!(complete("stillframe install --mi"), "--mirror\n");
    project.call(&["completions", "basic"]).exits(2).says("zsh");
}
