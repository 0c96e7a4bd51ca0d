//! Tables of scores made elsewhere.

use tree_report::{Analysis, Options};

use crate::support::{analyse, read};

#[test]
fn wide_and_long_tables_agree_in_any_row_order() {
    let wide = analyse("fold,a,b\n1,0.9,0.7\n2,0.8,0.75\n3,0.7,0.5");
    let long = analyse("Model,Fold,score\na,1,0.9\nb,3,0.5\na,3,0.7\nb,1,0.7\nb,2,0.75\na,2,0.8");
    assert_eq!(serde_json::to_value(wide).unwrap(), serde_json::to_value(long).unwrap());
}

#[test]
fn data_sets_are_named_by_a_first_column_of_text_or_else_numbered() {
    assert_eq!(analyse("problem,a,b\nx,1,2\ny,1,2").datasets, ["x", "y"]);
    assert_eq!(analyse("openml_id,a,b\n7,1,2\n8,1,2\nAverage,1,2").datasets, ["7", "8"]);
    assert_eq!(analyse(",a,b\n7,1,2\n8,1,2").datasets, ["7", "8"]);
    assert_eq!(analyse("a,b\n0.1,0.2\n0.1,0.2").datasets, ["row 1", "row 2"]);
}

#[test]
fn losses_rank_from_the_lowest() {
    let table = "dataset,learner,accuracy,log_loss,test error\nx,a,2,2,2\nx,b,1,1,1";
    for (measure, best) in [(None, "a"), (Some("log_loss"), "b"), (Some("test error"), "b")] {
        let analysis = Analysis::new(&read(table, measure).unwrap(), Options::default()).unwrap();
        assert_eq!(analysis.standings[0].learner, best);
    }
}

#[test]
fn percentages_get_no_margin_meant_for_shares() {
    assert!(analyse("dataset,a,b\nx,91,90\ny,80,82").pairs[0].odds.is_none());
}

#[test]
fn faults_are_placed() {
    for (table, words) in [
        ("dataset,a\nx,0.5\ny,high", "row 2, column \"a\": \"high\" is not a score"),
        ("dataset,a\nx,inf", "not a score"),
        ("dataset,a\nx,0.5\nx,0.6", "a second score for \"a\" on \"x\""),
        ("dataset,a,a\nx,0.5,0.6", "a second score"),
        ("dataset,learner,p,q\nx,a,1,2", "--measure"),
        ("x,class\n0.5,1", "give it to `compare`"),
        ("dataset\nx", "no column holds scores"),
        ("dataset,a", "needs a header, and rows"),
    ] {
        let message = read(table, None).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
