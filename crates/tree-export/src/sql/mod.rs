//! Export to SQL.
//!
//! A lone tree is one `CASE` per output column. An ensemble is a stack of subqueries: the sums of its trees, any link,
//! and then the class.

mod case;
mod syntax;

use std::cell::OnceCell;

use tree_core::limits::Limit;
use tree_core::model::{Link, OperatingPoint};
use tree_core::tree::NodeId;
use tree_core::{Model, Result};

use self::case::Case;
use self::syntax::{all, chain, column, identifier, number, string};
use crate::answer::{self, is_boosted};
use crate::notes;

/// Choosing among them takes a comparison for each pair.
const CLASSES: Limit = Limit { what: "classes in SQL", most: 500, remedy: "export to ONNX instead" };
const BYTES: Limit = Limit { what: "bytes of SQL", most: 200_000_000, remedy: "fit fewer or smaller trees" };
/// Without it, optimisers copy a subquery's trees into each place that names its column.
const FENCE: &str = "LIMIT 1000000000000000000 OFFSET 0";
/// PostgreSQL's `EXP` fails where others give 0.
const LEAST_EXPONENT: &str = "-700";

/// What the query reads and passes on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SqlOptions {
    /// The table or view; `data` by default.
    pub table: String,
    /// Columns of it, such as a key, to give before the prediction.
    pub keep: Vec<String>,
}

impl Default for SqlOptions {
    fn default() -> Self {
        Self { table: "data".to_owned(), keep: Vec::new() }
    }
}

/// One `SELECT` that gives `prediction`, and `p_CLASS` for each class. NULL is a missing value, and dates are seconds
/// since 1970. Models that blend, or that route by nearness, are refused.
pub fn to_sql(model: &Model, options: &SqlOptions) -> Result<String> {
    notes::check_one_path(model, "SQL")?;
    let classes = &model.schema().classes;
    CLASSES.check(classes.len())?;
    let labels: Vec<String> = classes.iter().map(|class| string(class)).collect::<Result<_>>()?;

    let mut query = Query {
        source: format!("{} AS t", identifier(&options.table)?),
        kept: options.keep.iter().map(|name| column(name)).collect::<Result<_>>()?,
    };

    let mut outputs = scores(model)?;
    if let ([tree], false, false) = (model.trees(), classes.is_empty(), is_boosted(model)) {
        let label = |at| labels[model.class_at(&**tree, at) as usize].clone();
        outputs.insert(0, Case::new(model, &**tree)?.write(&label));
    } else if !classes.is_empty() {
        outputs = query.probabilities(outputs, model.combination().link);
        outputs.insert(0, decision(model.operating_point(), &outputs, &labels));
    }
    let own = ["prediction".to_owned()].into_iter().chain(classes.iter().map(|class| format!("p_{class}")));
    let names = options.keep.iter().cloned().chain(own).map(|name| identifier(&name));
    Ok(query.select(outputs, &names.collect::<Result<Vec<_>>>()?) + "\n")
}

/// The mean or the sum of the trees, for each score.
fn scores(model: &Model) -> Result<Vec<String>> {
    let (combination, n_trees, mut bytes) = (model.combination(), model.trees().len(), 0);
    let double = |value: String| format!("CAST({value} AS DOUBLE PRECISION)");
    let start =
        |score: usize| combination.base.get(score).map(|&base| double(number(base))).into_iter().collect();
    let mut terms: Vec<Vec<String>> =
        (0..combination.n_scores(model.schema().n_outputs())).map(start).collect();
    for (member, tree) in model.trees().iter().enumerate() {
        let case = Case::new(model, &**tree)?;
        let values = vec![OnceCell::new(); tree.n_nodes()];
        let values = |at: NodeId| values[at as usize].get_or_init(|| answer::values(model, &**tree, at));
        let own =
            if is_boosted(model) { &mut terms[member % combination.base.len()..][..1] } else { &mut terms };
        for (output, terms) in own.iter_mut().enumerate() {
            let term = double(case.write(&|at| number(values(at)[output])));
            bytes += term.len();
            BYTES.check(bytes)?;
            terms.push(term);
        }
        // A forest's trees are of like size, so one that would end far past the limit is refused at once.
        let expected = (bytes / (member + 1)).saturating_mul(n_trees);
        if !is_boosted(model) && expected > 4 * BYTES.most {
            BYTES.check(expected)?;
        }
    }
    let sums = terms.into_iter().map(|terms| chain(terms, "\n  + "));
    Ok(sums
        .map(|sum| if is_boosted(model) || n_trees == 1 { sum } else { format!("{sum} / {n_trees}") })
        .collect())
}

/// What the next `SELECT` reads.
struct Query {
    source: String,
    /// The user's columns that are passed on, as the source names them.
    kept: Vec<String>,
}

impl Query {
    /// `names` are those of the kept columns, and then of `outputs`.
    fn select(&self, outputs: Vec<String>, names: &[String]) -> String {
        let values = self.kept.iter().cloned().chain(outputs);
        let columns: Vec<_> = values.zip(names).map(|(value, name)| format!("{value} AS {name}")).collect();
        format!("SELECT\n  {}\nFROM {}", columns.join(",\n  "), self.source)
    }

    /// Works out `outputs` once, in a subquery, and returns their names there.
    fn nest(&mut self, stem: &str, outputs: Vec<String>) -> Vec<String> {
        let numbered =
            |stem: &str, count: usize| (0..count).map(|at| format!("{stem}{at}")).collect::<Vec<_>>();
        let (kept, own) = (numbered("kept", self.kept.len()), numbered(stem, outputs.len()));
        self.source = format!("({}\n{FENCE}) AS {stem}", self.select(outputs, &[&kept[..], &own].concat()));
        self.kept = kept;
        own
    }

    /// Applies the link to `scores`, and returns the names of the probabilities.
    fn probabilities(&mut self, mut scores: Vec<String>, link: Link) -> Vec<String> {
        match link {
            Link::Identity => return self.nest("p", scores),
            Link::Logistic => scores.insert(0, "CAST(0 AS DOUBLE PRECISION)".to_owned()),
            Link::Softmax => {}
        }
        let scores = self.nest("score", scores);
        let with_greatest = [vec![of_greatest(&scores, &scores)], scores].concat();
        let scores = self.nest("raw", with_greatest);
        let odds = |own: &String| {
            let gap = format!("{own} - {}", scores[0]);
            format!("CASE WHEN {gap} < {LEAST_EXPONENT} THEN 0 ELSE EXP({gap}) END")
        };
        let odds = self.nest("odds", scores[1..].iter().map(odds).collect());
        let total = chain(odds.clone(), " + ");
        self.nest("p", odds.iter().map(|own| format!("{own} / {total}")).collect())
    }
}

fn decision(point: Option<&OperatingPoint>, probabilities: &[String], labels: &[String]) -> String {
    match point {
        None => of_greatest(probabilities, labels),
        Some(&OperatingPoint::Threshold { class, at_least }) => {
            let (class, at_least) = (class as usize, number(at_least));
            format!(
                "CASE WHEN {} >= {at_least} THEN {} ELSE {} END",
                probabilities[class],
                labels[class],
                labels[1 - class]
            )
        }
        Some(OperatingPoint::Costs(costs)) => {
            let term = |class: usize, factor| format!("{} * {}", probabilities[class], number(factor));
            let mut savings: Vec<_> =
                costs.by_class.iter().enumerate().map(|(class, &cost)| vec![term(class, cost)]).collect();
            for (predicted, truth, factor) in costs.further_savings() {
                savings[predicted].push(term(truth, factor));
            }
            of_greatest(&savings.into_iter().map(|terms| chain(terms, " + ")).collect::<Vec<_>>(), labels)
        }
    }
}

/// The one of `results` whose merit is the first of the greatest. The databases share no function for that.
fn of_greatest(merits: &[String], results: &[String]) -> String {
    let last = merits.len() - 1;
    let arm = |at: usize| {
        let beats = merits[at + 1..].iter().map(|later| format!("{} >= {later}", merits[at]));
        format!("\n    WHEN {} THEN {}", all(beats.collect()), results[at])
    };
    match last {
        0 => results[0].clone(),
        _ => format!("CASE{}\n    ELSE {} END", (0..last).map(arm).collect::<String>(), results[last]),
    }
}
