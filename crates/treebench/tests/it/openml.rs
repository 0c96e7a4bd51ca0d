//! Downloads from a loopback server that fails in the ways that OpenML does.

use std::io::Write;
use std::time::Duration;

use serde_json::json;
use tree_core::Result;
use tree_io::{Loaded, ReadOptions};
use treebench::download::Downloader;
use treebench::openml::OpenMl;

use crate::server::{Server, reply};
use crate::support::Folder;

const ARFF: &str =
    "@relation r\n@attribute id numeric\n@attribute y {b,a}\n@attribute x numeric\n@data\n1,b,5\n2,a,7\n";
/// From `md5sum`.
const MD5: &str = "f431ed32cb88b2ab11eb8ba4946a722f";

fn serve() -> Server {
    let server = Server::start();
    let url = format!("{}/file", server.url);
    let about = json!({"name": "../toy", "url": url, "md5_checksum": MD5, "status": "deactivated"});
    let column = |name: &str| {
        let flag = |holds: bool| holds.to_string();
        json!({"name": name, "is_target": flag(name == "y"), "is_ignore": "false", "is_row_identifier": flag(name == "id")})
    };
    let columns = json!({"data_features": {"feature": (["id", "y", "x"].map(column))}});
    server.play("/data/7", [reply(200, "", json!({"data_set_description": about}).to_string())]);
    server.play("/data/features/7", [reply(200, "", columns.to_string())]);
    server.play("/file", [reply(200, "", ARFF)]);
    server
}

fn load(server: &Server, folder: &Folder) -> Result<Loaded> {
    let downloader =
        Downloader { timeout: Duration::from_secs(2), pause: Duration::ZERO, most_bytes: 10_000 };
    let openml = OpenMl { url: server.url.clone(), cache: folder.path(""), downloader };
    let found = openml.locate(7, &ReadOptions::default())?;
    tree_io::read(&found.source, &found.options)
}

fn zipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    reply(200, "Content-Encoding: gzip\r\n", encoder.finish().unwrap())
}

fn refusal(code: &str, message: &str) -> Vec<u8> {
    reply(412, "", json!({"error": {"code": code, "message": message}}).to_string())
}

#[test]
fn flags_choose_the_columns_and_only_a_sound_copy_is_reused() {
    let (server, folder) = (serve(), Folder::new());
    let loaded = load(&server, &folder).unwrap();
    assert_eq!(loaded.name, "---toy-7");
    assert_eq!(loaded.dataset.rows(), ndarray::array![[5.0], [7.0]]);
    assert_eq!(loaded.dataset.labels(), [1, 0]);
    load(&server, &folder).unwrap();
    assert_eq!([server.requests("/data/7"), server.requests("/file")], [1, 1]);
    folder.write("7/data.arff", ARFF.replace('5', "6"));
    assert_eq!(load(&server, &folder).unwrap().dataset.rows(), loaded.dataset.rows());
}

#[test]
fn passing_failures_are_retried() {
    let whole = reply(200, "", ARFF);
    let cut_short = whole[..whole.len() - 6].to_vec();
    for failure in [
        reply(503, "", ""),
        refusal("107", "Database connection error"),
        reply(200, "", "<html>"),
        cut_short,
        Vec::new(),
    ] {
        let server = serve();
        server.play("/file", [failure, reply(302, "Location: /moved\r\n", "")]);
        server.play("/moved", [zipped(ARFF.as_bytes())]);
        assert_eq!(load(&server, &Folder::new()).unwrap().dataset.n_rows(), 2);
        assert_eq!(server.requests("/file"), 2);
    }
}

#[test]
fn lasting_failures_are_explained_and_leave_no_data() {
    for (path, failure, message, requests) in [
        ("/data/7", refusal("111", "Unknown dataset"), "Unknown dataset (OpenML error 111)", 1),
        ("/data/7", reply(200, "", "[1"), "not a data_set_description", 4),
        ("/data/features/7", refusal("273", "Dataset not processed yet"), "error 273", 1),
        ("/file", reply(200, "", ARFF.replace('5', "6")), "MD5 checksum", 4),
        ("/file", reply(500, "", ""), "500", 4),
        ("/file", zipped(&[b'%'; 100_000]), "past the limit", 1),
    ] {
        let (server, folder) = (serve(), Folder::new());
        server.play(path, [failure]);
        let error = load(&server, &folder).unwrap_err().to_string();
        assert!(error.starts_with("openml:7: ") && error.contains(message), "{error}");
        assert_eq!(server.requests(path), requests, "{error}");
        assert!(!folder.path("7/data.arff").exists());
    }
}

#[test]
fn commands_take_openml_ids() {
    let (server, folder) = (serve(), Folder::new());
    let run = |data| {
        let mut command = folder.command(&["inspect", data]);
        command
            .env("TREEBENCH_OPENML_URL", &server.url)
            .env("TREEBENCH_CACHE", folder.path(""))
            .output()
            .unwrap()
    };
    let output = run("openml:7");
    assert!(String::from_utf8_lossy(&output.stdout).contains("rows 2, features 1, classes 2"), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("deactivated"));
    assert!(folder.path("openml/7/data.arff").exists());
    assert_eq!(run("openml:seven").status.code(), Some(2));
}
