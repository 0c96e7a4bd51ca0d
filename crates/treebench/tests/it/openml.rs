//! Downloads from a loopback server. Its replies are staged: written here after OpenML's source code.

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

/// Plays the set's description, with `more` fields.
fn describe(server: &Server, more: serde_json::Value) {
    let url = format!("{}/file", server.url);
    let mut about = json!({"name": "../toy", "url": url, "md5_checksum": MD5, "status": "deactivated"});
    about.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    server.play("/data/7", [reply(200, "", json!({"data_set_description": about}).to_string())]);
}

fn serve() -> Server {
    let server = Server::start();
    let column = |name: &str| {
        let flag = |holds: bool| holds.to_string();
        json!({"name": name, "is_target": flag(name == "y"), "is_ignore": "false", "is_row_identifier": flag(name == "id")})
    };
    let columns = json!({"data_features": {"feature": (["id", "y", "x"].map(column))}});
    describe(&server, json!({}));
    server.play("/data/features/7", [reply(200, "", columns.to_string())]);
    server.play("/file", [reply(200, "", ARFF)]);
    server
}

fn client(server: &Server, folder: &Folder) -> OpenMl {
    let downloader =
        Downloader { timeout: Duration::from_secs(2), pause: Duration::ZERO, most_bytes: 10_000 };
    OpenMl { url: server.url.clone(), cache: folder.path(""), downloader }
}

fn load(server: &Server, folder: &Folder) -> Result<Loaded> {
    let found = client(server, folder).locate(7, &ReadOptions::default())?;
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

fn refusal_in_xml(code: &str, message: &str) -> Vec<u8> {
    let parts = format!("<oml:code>{code}</oml:code>\n<oml:message>{message}</oml:message>");
    reply(412, "", format!("<oml:error xmlns:oml=\"http://openml.org/openml\">\n{parts}\n</oml:error>"))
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
    std::fs::write(client(&server, &folder).folder(7).join("data.arff"), ARFF.replace('5', "6")).unwrap();
    assert_eq!(load(&server, &folder).unwrap().dataset.rows(), loaded.dataset.rows());
}

#[test]
fn passing_failures_are_retried() {
    let whole = reply(200, "", ARFF);
    let cut_short = whole[..whole.len() - 6].to_vec();
    for failure in [
        reply(503, "", ""),
        refusal_in_xml("107", "Database connection error"),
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
        (
            "/data/7",
            refusal_in_xml("103", "Authentication failed"),
            "Authentication failed (OpenML error 103)",
            1,
        ),
        ("/file", reply(404, "", ""), "404", 1),
        ("/file", reply(200, "", ARFF.replace('5', "6")), "MD5 checksum", 4),
        ("/file", reply(500, "", ""), "500", 4),
        ("/file", zipped(&[b'%'; 100_000]), "past the limit", 1),
    ] {
        let (server, folder) = (serve(), Folder::new());
        server.play(path, [failure]);
        let error = load(&server, &folder).unwrap_err().to_string();
        assert!(error.starts_with("openml:7: ") && error.contains(message), "{error}");
        assert_eq!(server.requests(path), requests, "{error}");
        assert!(!client(&server, &folder).folder(7).join("data.arff").exists());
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
    assert!(folder.path("openml").is_dir());
    assert_eq!(run("openml:seven").status.code(), Some(2));
}

#[test]
fn the_description_chooses_columns_too_and_can_do_so_alone() {
    let names = |loaded: Loaded| {
        loaded.dataset.schema().features.iter().map(|own| own.name.clone()).collect::<Vec<_>>()
    };
    let server = serve();
    describe(
        &server,
        json!({"default_target_attribute": "y", "ignore_attribute": ["x", "gone"], "row_id_attribute": []}),
    );
    let ignored = |found: Result<treebench::Located>| found.unwrap().options.ignore;
    let folder = Folder::new();
    assert_eq!(ignored(client(&server, &folder).locate(7, &ReadOptions::default())), ["id", "x"]);
    assert_eq!(ignored(client(&server, &folder).locate_as_uploaded(7, &ReadOptions::default())), ["id"]);

    describe(&server, json!({"default_target_attribute": "y", "row_id_attribute": "x"}));
    server.play("/data/features/7", [refusal("273", "Dataset not processed yet")]);
    assert_eq!(names(load(&server, &Folder::new()).unwrap()), ["id"]);
}

#[test]
fn a_failed_download_asks_for_the_description_again() {
    let (server, folder) = (serve(), Folder::new());
    server.play("/file", [reply(404, "", "")]);
    load(&server, &folder).unwrap_err();
    describe(&server, json!({"url": format!("{}/moved", server.url)}));
    server.play("/moved", [reply(200, "", ARFF)]);
    assert_eq!(load(&server, &folder).unwrap().dataset.n_rows(), 2);
}

#[test]
#[cfg(feature = "parquet")]
fn parquet_stands_in_for_a_lost_arff_file() {
    let server = serve();
    let parquet = include_bytes!("../../../../datasets/cases/files/binary.parquet");
    let mut about = json!({"parquet_url": format!("{}/pq", server.url), "default_target_attribute": "class"});
    describe(&server, about.clone());
    server.play("/file", [reply(404, "", "")]);
    server.play("/pq", [reply(200, "", parquet)]);
    assert_eq!(load(&server, &Folder::new()).unwrap().dataset.n_rows(), 12);
    about["format"] = "Sparse_ARFF".into();
    describe(&server, about);
    assert!(load(&server, &Folder::new()).unwrap_err().to_string().contains("404"));
}

#[test]
fn each_server_has_a_cache_of_its_own() {
    let (first, second, folder) = (serve(), serve(), Folder::new());
    load(&first, &folder).unwrap();
    load(&second, &folder).unwrap();
    assert_eq!([second.requests("/data/7"), second.requests("/file")], [1, 1]);
}

/// A suite of three tasks on one set of six rows: of classes, of numbers, and of clustering. `cut` lines are missing
/// from the end of the splits.
fn serve_suite(cut: usize) -> Server {
    let (server, rows) = (serve(), "1,b,5\n2,a,7\n3,?,8\n4,b,9\n5,a,6\n6,b,4\n");
    let arff = ARFF.split_inclusive("@data\n").next().unwrap().to_owned() + rows;
    describe(&server, json!({"md5_checksum": "983ed167388d3cc6fa8073afe2936e38"}));
    server.play("/file", [reply(200, "", arff)]);
    let line = |at: usize| {
        format!("{},{},0,{}\n", if at % 6 / 3 == at / 6 { "TEST" } else { "TRAIN" }, at % 6, at / 6)
    };
    let columns = ["type {TRAIN,TEST}", "rowid numeric", "repeat numeric", "fold numeric"];
    let header = format!("@relation s\n{}@data\n", columns.map(|own| format!("@attribute {own}\n")).concat());
    server.play("/splits", [reply(200, "", header + &(0..12 - cut).map(line).collect::<String>())]);
    for (id, kind, target) in [(1, "1", "y"), (2, "2", "x"), (3, "5", "y")] {
        let input = json!([
            {"name": "estimation_procedure", "estimation_procedure": {"data_splits_url": format!("{}/splits", server.url)}},
            {"name": "cost_matrix", "cost_matrix": []},
            {"name": "source_data", "data_set": {"data_set_id": "7", "target_feature": target}},
        ]);
        let task = json!({"task": {"task_type_id": kind, "input": input}});
        server.play(&format!("/task/{id}"), [reply(200, "", task.to_string())]);
    }
    for (name, tasks) in [("Toy-3", json!(["1", "2", "3"])), ("9", json!("1"))] {
        let suite = json!({"study": {"main_entity_type": "task", "tasks": {"task_id": tasks}}});
        server.play(&format!("/study/{name}"), [reply(200, "", suite.to_string())]);
    }
    server
}

fn compare(server: &Server, folder: &Folder, data: &str, out: &str) -> (bool, String) {
    let mut command = folder.command(&["compare", data, "--learner", "cart", "--out", out]);
    let output = command
        .env("TREEBENCH_OPENML_URL", &server.url)
        .env("TREEBENCH_CACHE", folder.path("cache"))
        .output();
    output.map(|output| (output.status.success(), String::from_utf8_lossy(&output.stderr).into())).unwrap()
}

#[test]
fn a_suite_brings_its_tasks_labels_and_folds() {
    let (server, folder) = (serve_suite(0), Folder::new());
    let (is_ok, notices) = compare(&server, &folder, "openml-suite:Toy-3", "out");
    assert!(is_ok && notices.contains("skipped task 3"), "{notices}");
    let results = tree_eval::Results::load(&[folder.path("out")]).unwrap();
    let [classes, numbers] = &results.manifest.datasets[..] else { panic!("{results:?}") };
    assert_eq!((&*classes.target, classes.features, &*numbers.target, numbers.features), ("y", 1, "x", 1));
    let tested = |set: &str| {
        results.cell(set, "cart").iter().map(|own| own.predictions.rows.clone()).collect::<Vec<_>>()
    };
    assert_eq!(tested(&classes.name), [vec![0, 1], vec![3, 4, 5]]);
    assert_eq!(tested(&numbers.name), [[0, 1, 2], [3, 4, 5]]);

    assert!(compare(&server, &folder, "openml-suite:9", "one").0);
    assert_eq!([server.requests("/task/1"), server.requests("/file")], [1, 1]);
    assert!(
        compare(&server, &folder, "openml-task:3", "other")
            .1
            .contains("neither classification nor regression")
    );
    assert!(compare(&server, &folder, "openml-suite:../9", "other").1.contains("give a number or an alias"));
}

#[test]
fn splits_that_were_cut_short_are_refused() {
    let (server, folder) = (serve_suite(1), Folder::new());
    let client = client(&server, &folder);
    let error = client.test_rows(&client.task(1).unwrap().unwrap(), 5).unwrap_err().to_string();
    assert!(error.contains("does not list each of the 6 rows once"), "{error}");
}
