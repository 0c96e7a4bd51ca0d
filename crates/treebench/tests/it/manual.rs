//! The commands in the README and the manual give what those show. Their Rust code runs as doctests.

use std::path::{Path, PathBuf};

use crate::support::Folder;

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([root.join("README.md")])
        .collect()
}

#[test]
fn commands_give_the_output_shown() {
    let (folder, cases) = (Folder::new(), trycmd::TestCases::new());
    cases.register_bin("treebench", PathBuf::from(env!("CARGO_BIN_EXE_treebench")));
    for page in pages() {
        // A page's commands run in the empty folder beside its copy.
        let copy = folder.path(page.file_name().unwrap());
        std::fs::copy(&page, &copy).unwrap();
        std::fs::create_dir(copy.with_extension("in")).unwrap();
        cases.case(copy);
    }
    cases.run();
}

#[test]
fn links_lead_somewhere_and_rust_code_is_tested() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter(|link| !link.starts_with("http")) {
            let file = link.split([')', '#']).next().unwrap();
            assert!(file.is_empty() || page.with_file_name(file).exists(), "{}: {file}", page.display());
        }
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(!text.contains("```rust") || include_str!("../../src/manual.rs").contains(name), "{name}");
    }
}
