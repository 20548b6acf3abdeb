//! The examples in the docs.
//!
//! A fenced block with `file=NAME` after its language is written to that file. In a `console`
//! block, each `$` line is run, and must print the lines below it, where `…` stands for any text.

use std::path::Path;

use crate::sandbox::{PROGRAM, Ran, Sandbox};

#[test]
fn every_example_prints_what_the_docs_show() {
    let pages = glob::glob("docs/*.md").unwrap().map(Result::unwrap).chain(["README.md".into()]);
    let commands: usize = pages.map(|page| run_examples(&page)).sum();
    assert!(commands > 20);
}

fn run_examples(page: &Path) -> usize {
    let (sandbox, text) = (Sandbox::with_examples(), std::fs::read_to_string(page).unwrap());
    let search_path =
        format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut commands = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap_or((block, ""));
        if let Some((_, name)) = info.split_once("file=") {
            sandbox.write(name, format!("{body}\n"));
        }
        for example in format!("\n{body}").split("\n$ ").skip(1).filter(|_| info == "console") {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let ran = Ran::from(
                sandbox
                    .command("sh")
                    .args(["-c", &format!("exec 2>&1; {command}")])
                    .env("PATH", &search_path)
                    .output()
                    .unwrap(),
            );
            let tidy = |text: &str| itertools::join(text.trim_end().lines().map(str::trim_end), "\n");
            let pattern = format!("(?s)^{}$", regex::escape(&tidy(shown)).replace('…', ".*"));
            assert!(
                regex::Regex::new(&pattern).unwrap().is_match(&tidy(&ran.out)),
                "{}: `{command}` printed\n{}",
                page.display(),
                ran.out
            );
            commands += 1;
        }
    }
    commands
}
