#[path = "../../../crates/treebench/tests/it/server.rs"]
mod server;

use std::time::Duration;

use server::{Server, reply};

use super::*;

fn impatient() -> Downloader {
    Downloader { pause: Duration::ZERO, ..Downloader::default() }
}

#[test]
fn a_thesis_file_that_differs_is_not_kept() {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    server.play("/Datasets/Auto.csv", [reply(200, "", "mpg,class\n")]);
    let (sha256, path) = thesis_files().next().unwrap();
    let error = thesis_file(&impatient(), &server.url, folder.path(), path, sha256).unwrap_err();
    assert!(error.to_string().contains("SHA-256 checksum"), "{error}");
    assert_eq!(server.requests("/Datasets/Auto.csv"), 4);
    assert!(!folder.path().join(path).exists());
}

#[test]
#[ignore = "needs TREEBENCH_DATA"]
fn the_thesis_files_match_their_checksums() {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let copies = PathBuf::from(std::env::var_os("TREEBENCH_DATA").unwrap());
    assert_eq!(thesis_files().len(), 30);
    for (sha256, path) in thesis_files() {
        let (bytes, name) = (std::fs::read(copies.join(path)).unwrap(), path.rsplit('/').next().unwrap());
        let remote = if name.ends_with("_result.csv") { "Results" } else { "Datasets" };
        server.play(&format!("/{remote}/{name}"), [reply(200, "", &bytes)]);
        thesis_file(&impatient(), &server.url, folder.path(), path, sha256).unwrap();
        assert_eq!(std::fs::read(folder.path().join(path)).unwrap(), bytes);
    }
}

#[test]
fn an_openml_set_becomes_csv_if_it_has_the_published_shape() {
    let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let about = format!(
        r#"{{"name": "toy", "url": "{}/file", "md5_checksum": "897e96c574ba9fae3b860947fd0a29a6"}}"#,
        server.url
    );
    let column = r#"{"name": "y", "is_target": "true", "is_ignore": "false", "is_row_identifier": "false"}"#;
    server.play("/data/7", [reply(200, "", format!(r#"{{"data_set_description": {about}}}"#))]);
    server.play(
        "/data/features/7",
        [reply(200, "", format!(r#"{{"data_features": {{"feature": [{column}]}}}}"#))],
    );
    server.play(
        "/file",
        [reply(200, "", "@relation r\n@attribute y {b,a}\n@attribute x real\n@data\nb,.5\na,?\n")],
    );
    let openml = OpenMl { url: server.url.clone(), cache: folder.path().into(), downloader: impatient() };
    assert!(suite_set(&openml, folder.path(), "toy", 7, [2, 2, 2]).is_err());
    suite_set(&openml, folder.path(), "toy", 7, [2, 1, 2]).unwrap();
    assert_eq!(
        std::fs::read_to_string(folder.path().join("data/suite/toy.csv")).unwrap(),
        "x,class\n0.5,b\n,a\n"
    );
}
