//! `show`, `explain` and `export`.

use ndarray::{array, s};
use serde_json::{Value, json};
use tree_core::{Dataset, Feature, FeatureKind, Model, Schema, Table};
use tree_export::{Answer, Cell, Depth, Format, ShowOptions, explain, show, summarize_shap, to_onnx};

use crate::rules::{LEARNERS, fit, load};
use crate::support::{Folder, datasets};

const FORMATS: [Format; 5] = [Format::Text, Format::Rules, Format::Json, Format::Dot, Format::Svg];

fn shown(model: &Model, format: Format) -> String {
    show(model, format, &ShowOptions::default()).unwrap()
}

fn case(name: &str) -> Dataset {
    load(&datasets(&format!("cases/{name}.csv")))
}

/// Each rule up to its class.
fn rules(model: &Model) -> Vec<String> {
    let text = shown(model, Format::Rules);
    text.lines().filter_map(|line| Some(line.split_once("  counts")?.0.to_owned())).collect()
}

/// `TREEBENCH_REDRAW=1` writes them anew.
#[test]
fn the_drawings_in_the_docs_are_current() {
    let penguins = load("penguins");
    let tree = |learner, data: &Dataset, depth| {
        show(&fit(learner, data), Format::Svg, &ShowOptions { tree: None, depth: Depth::AtMost(depth) })
            .unwrap()
    };
    let mut drawings =
        LEARNERS.map(|learner| (format!("penguins-{learner}"), tree(learner, &penguins, 4))).to_vec();
    let titanic = load("titanic");
    let (forest, rows) = (fit("forest:trees=20", &titanic), titanic.rows());
    drawings.extend([
        ("concrete-cart".into(), tree("cart:max_size=7", &load("concrete"), 3)),
        ("titanic-row".into(), explain(&forest, &rows.row(2).to_vec()).unwrap().to_svg().unwrap()),
        ("titanic-summary".into(), summarize_shap(&forest, rows.slice(s![..;5, ..])).unwrap().to_svg()),
    ]);
    for (name, drawing) in drawings {
        let path = format!("{}/../../docs/images/{name}.svg", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("TREEBENCH_REDRAW").is_some() {
            std::fs::write(&path, &drawing).unwrap();
        }
        let saved = std::fs::read_to_string(&path).unwrap();
        assert!(saved.lines().eq(drawing.lines()), "{path} is stale; test again with TREEBENCH_REDRAW=1");
    }
}

#[test]
fn rules_are_exact_at_the_edges_of_the_numbers() {
    let of = |name| rules(&fit("cart:preset=published", &case(name)));
    assert!(of("adjacent_floats")[0].contains("x <= 1.0000000000000002"));
    assert!(of("float32_cast")[0].contains(" <= 1700000002"));
    assert_eq!(of("no_split"), ["if true then fig"]);
    let mut infinities = of("infinities");
    infinities.sort();
    let expected = ["if 2.9999999999999996 < x <= 8 then b", "if x <= 2.9999999999999996 then a"];
    assert_eq!(infinities, [expected[0], expected[1], "if x > 8 then c", "if x is missing then d"]);
}

#[test]
fn a_missing_value_that_is_the_signal_reads_as_such() {
    for learner in LEARNERS {
        let model = fit(learner, &case("missing_is_signal"));
        assert!(rules(&model).iter().any(|rule| rule.ends_with("if x is missing then gone")), "{learner}");
        assert!(explain(&model, &[f64::NAN]).unwrap().to_string().contains("x is missing"), "{learner}");
    }
}

#[test]
fn dates_read_as_dates() {
    let features = vec![Feature { name: "day".into(), kind: FeatureKind::Date }];
    let schema =
        Schema { features, target: "class".into(), classes: vec!["a".into(), "b".into(), "c".into()] };
    let data = Dataset::new(schema, array![[0.0], [86400.0], [259200.0]], vec![0, 1, 2], None).unwrap();
    let model = fit("cart:preset=published", &data);
    let explanation = explain(&model, &[86400.0]).unwrap();
    let check = &explanation.paths[0].conditions[0];
    assert!(check.condition.starts_with("1970-01-01T12:00:00Z < day <= 1970-01-03"), "{check:?}");
    assert_eq!(check.value, Cell::Date("1970-01-02".into()));
}

#[test]
fn a_deep_chain_takes_little_stack_and_linear_room() {
    let models = LEARNERS.map(|learner| fit(&format!("{learner}:prune=0"), &case("deep_chain")));
    let chain = fit("cart:preset=published", &case("deep_chain"));
    assert_eq!(chain.size().depth, 2999);
    let work = move || {
        assert!(shown(&chain, Format::Text).contains("Folded at depth 32, which hides 5934 nodes."));
        for model in models.iter().chain([&chain]) {
            let room = 2000 + 1000 * model.size().nodes;
            for format in FORMATS {
                let whole = ShowOptions { tree: None, depth: Depth::AtMost(usize::MAX) };
                assert!(show(model, format, &whole).unwrap().len() < room, "{model:?} as {format}");
            }
            assert!(to_onnx(model).unwrap().len() < room);
            assert!(explain(model, &[2998.0]).unwrap().to_string().len() < 1000);
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn clusters_are_explained_by_their_exemplars() {
    let penguins = load("penguins");
    for spec in [
        "hypothesis-tree",
        "hypothesis-tree:preset=published",
        "hypothesis-tree:preset=published,standardize=true",
    ] {
        let model = fit(spec, &penguins);
        let rows = penguins.rows_for(model.schema()).unwrap();
        let path = explain(&model, &rows.row(300).to_vec()).unwrap().paths.remove(0);
        let exemplar = path.exemplar.unwrap();
        let cells = rows.row(exemplar.row as usize);
        let island = model.schema().features[0].categories().unwrap()[cells[0] as usize].clone();
        assert_eq!(exemplar.values.0[0], ("island".into(), Cell::Category(island)), "{spec}");
        assert_eq!(exemplar.values.0[1], ("culmen_length_mm".into(), Cell::Number(cells[1])), "{spec}");
        assert!(path.conditions.iter().chain(&path.outside).any(|check| check.holds), "{spec}");
        assert!(shown(&model, Format::Text).contains(&format!("exemplar row {}: ", exemplar.row)));
    }
}

#[test]
fn an_exemplar_with_a_pooled_category_calls_it_rare() {
    let (names, sizes): (Vec<String>, Vec<f64>) = (0..60)
        .map(|row| (if row < 30 { "usual".into() } else { format!("once {row}") }, f64::from(row)))
        .unzip();
    let table =
        Table::new().column("name", names.iter().map(String::as_str)).unwrap().column("size", sizes).unwrap();
    let labels: Vec<bool> = (0..60).map(|row| row < 30).collect();
    let text =
        shown(&fit("hypothesis-tree", &Dataset::from_labels(&table, &labels, None).unwrap()), Format::Text);
    assert!(text.contains("name: (rare)") && !text.contains("unseen"), "{text}");
}

#[test]
fn a_drawing_names_every_category_that_a_row_needs() {
    let names: Vec<String> = (0..800).map(|row| format!("category {:02}", row % 80)).collect();
    let table = Table::new().column("kind", names.iter().map(String::as_str)).unwrap();
    let labels: Vec<i32> = (0..800).map(|row| row % 2).collect();
    let model = fit("cart:preset=published", &Dataset::from_labels(&table, &labels, None).unwrap());
    for drawing in [Format::Svg, Format::Dot].map(|format| shown(&model, format)) {
        assert_eq!(drawing.matches("category ").count(), 40);
        assert!(drawing.contains("any other value") && drawing.contains("p is the probability"));
    }
    let folded = show(&model, Format::Svg, &ShowOptions { tree: None, depth: Depth::AtMost(0) }).unwrap();
    assert!(folded.contains("unfold with --depth 1") && !folded.contains(", p "));
}

#[test]
fn an_explanation_accounts_for_the_probabilities() {
    let iris = load("iris");
    let explained = |spec| explain(&fit(spec, &iris), &iris.rows().row(70).to_vec()).unwrap();
    assert!(explained("cart:preset=published").notes.is_empty());
    assert!(explained("cart:shrink=5").notes[0].contains("shrink=5"));

    let blended = explained("cart:blend=0.1");
    assert!(blended.notes[1].contains("blend=0.1"));
    for (class, (_, probability)) in blended.probabilities.unwrap().0.iter().enumerate() {
        let parts = blended.paths[0].blend.iter().map(|part| {
            let Answer::Class { probabilities, .. } = &part.answer else { panic!("{part:?}") };
            part.share * probabilities.0[class].1
        });
        approx::assert_abs_diff_eq!(parts.sum::<f64>(), probability, epsilon = 1e-12);
    }

    // Every leaf of these trees is pure, so the probabilities are the votes' shares.
    let forest = explained("forest:preset=published");
    let votes = forest.votes.as_ref().unwrap().0.iter().map(|(class, n)| (class.clone(), *n as f64 / 100.0));
    assert_eq!(votes.collect::<Vec<_>>(), forest.probabilities.clone().unwrap().0);
    assert!(forest.to_string().contains("Votes of 100 trees"));
}

#[test]
fn a_boosted_tree_says_which_score_it_adds_to() {
    for (data, quantity) in
        [("titanic", "the log odds of class 1"), ("penguins", "the score of Chinstrap"), ("yacht", "target")]
    {
        let data = load(data);
        let model = fit("boost:rounds=3", &data);
        for format in [Format::Text, Format::Dot, Format::Svg] {
            let text = show(&model, format, &ShowOptions { tree: Some(1), depth: Depth::Auto }).unwrap();
            assert!(text.contains(&format!("adds one amount to {quantity}.")), "{text}");
        }
        let explanation = explain(&model, &data.rows().row(160).to_vec()).unwrap();
        assert!(
            explanation.votes.is_none() && explanation.to_string().contains(&format!("take {quantity} from"))
        );
    }
}

#[test]
fn the_commands_print_json_and_choose_members() {
    let folder = Folder::new();
    folder.ok(&["fit", "iris", "--learner", "cart:trees=3", "--out", "m"]);
    let parsed = |args: &[&str]| serde_json::from_str::<Value>(&folder.ok(args).stdout).unwrap();
    let all = parsed(&["show", "m", "--format", "json"]);
    assert_eq!(parsed(&["show", "m", "--format", "json", "--tree", "2"])["trees"], json!([all["trees"][2]]));
    assert!(folder.ok(&["show", "m", "--tree", "1", "--depth", "1"]).stdout.contains("tree 1 of 3"));
    let explanation = parsed(&["explain", "m", "iris", "--row", "149", "--format", "json"]);
    assert_eq!(explanation["prediction"], all["classes"][2]);

    folder.fails(&["show", "m", "--tree", "3"], 2, "trees are 0 to 2");
    folder.fails(&["show", "m", "--format", "rules", "--depth", "1"], 2, "never folded");
    folder.fails(&["explain", "m", "iris", "--row", "150"], 2, "no row 150");
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let folder = Folder::new();
    let export = |format| ["export", "m", "--format", format, "--out", "out"];
    folder.ok(&["fit", "iris", "--learner", "cart:blend=0.03", "--out", "m"]);
    folder.fails(&export("onnx"), 1, "blend=0");
    folder.fails(&export("isod"), 1, "isodendron");
    folder.ok(&["fit", "iris", "--learner", "hypothesis-tree:preset=published", "--out", "m"]);
    folder.fails(&export("onnx"), 1, "nearness");
    folder.fails(&["show", "m", "--format", "rules"], 1, "nearness");
    folder.fails(&["export", "m", "--format", "onnx", "--out", "./m"], 2, "would overwrite");
    assert!(!folder.path("out").exists());
}

#[test]
fn a_forest_far_too_large_for_sql_is_refused_at_its_first_tree() {
    let folder = Folder::new();
    // The long name makes the query large, and keeps the model small.
    let rows: String = (0..60).map(|row| format!("{row},c{}\n", row % 10)).collect();
    folder.write("rows.csv", format!("{},class\n{rows}", "x".repeat(200_000)));
    folder.ok(&["fit", "rows.csv", "--learner", "forest:preset=published", "--out", "m"]);
    let model = treebench::load_model(folder.path("m").as_ref()).unwrap();
    let refusal = tree_export::to_sql(&model, &Default::default()).unwrap_err().to_string();
    let bytes: usize = refusal.split(' ').next().unwrap().parse().unwrap();
    assert!(bytes > 800_000_000 && refusal.contains("fewer or smaller trees"), "{refusal}");
}

#[test]
fn an_isod_file_is_shown_and_replaced_only_when_asked() {
    let (folder, original) = (Folder::new(), datasets("expected/four-rows.isod"));
    assert!(folder.ok(&["show", &original, "--format", "rules"]).stdout.contains(" != "));
    folder.write("out", "precious");
    let export = ["export", &original, "--format", "isod", "--out", "out", "--overwrite"];
    folder.fails(&export[..6], 1, "--overwrite");
    assert_eq!(std::fs::read(folder.path("out")).unwrap(), b"precious");
    folder.ok(&export);
    assert_eq!(folder.ok(&["show", "out"]).stdout, folder.ok(&["show", &original]).stdout);
}
