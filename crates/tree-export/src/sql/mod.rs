//! Export to SQL.
//!
//! A lone tree is one `CASE` per output column. An ensemble is a stack of subqueries: the sums of its trees, any link,
//! and then the class.

mod case;
mod syntax;

use tree_core::limits::Limit;
use tree_core::model::{Link, OperatingPoint};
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
    let cases: Vec<Case> =
        model.trees().iter().map(|tree| Case::new(model, &**tree)).collect::<Result<_>>()?;
    let mut query = Query {
        source: format!("{} AS t", identifier(&options.table)?),
        kept: options.keep.iter().map(|name| column(name)).collect::<Result<_>>()?,
    };

    let mut outputs = scores(model, &cases)?;
    if let ([case], false, false) = (&cases[..], classes.is_empty(), is_boosted(model)) {
        outputs.insert(0, case.write(&|at| labels[model.class_at(&*model.trees()[0], at) as usize].clone()));
    } else if !classes.is_empty() {
        outputs = query.probabilities(outputs, model.combination().link);
        outputs.insert(0, decision(model.operating_point(), &outputs, &labels));
    }
    let own = ["prediction".to_owned()].into_iter().chain(classes.iter().map(|class| format!("p_{class}")));
    let names = options.keep.iter().cloned().chain(own).map(|name| identifier(&name));
    Ok(query.select(outputs, &names.collect::<Result<Vec<_>>>()?) + "\n")
}

/// The mean or the sum of the trees, for each score.
fn scores(model: &Model, cases: &[Case]) -> Result<Vec<String>> {
    let (base, mut bytes) = (&model.combination().base, 0);
    let mut term = |member: usize, output: usize| {
        let value = |at| number(answer::values(model, &*model.trees()[member], at)[output]);
        let term = format!("CAST({} AS DOUBLE PRECISION)", cases[member].write(&value));
        bytes += term.len();
        BYTES.check(bytes).map(|()| term)
    };
    let score = |score: usize| {
        if is_boosted(model) {
            let start = format!("CAST({} AS DOUBLE PRECISION)", number(base[score]));
            let terms = (score..cases.len()).step_by(base.len()).map(|member| term(member, 0));
            return Ok(chain([Ok(start)].into_iter().chain(terms).collect::<Result<_>>()?, "\n  + "));
        }
        let sum = chain((0..cases.len()).map(|member| term(member, score)).collect::<Result<_>>()?, "\n  + ");
        Ok(if cases.len() == 1 { sum } else { format!("{sum} / {}", cases.len()) })
    };
    (0..model.combination().n_scores(model.schema().n_outputs())).map(score).collect()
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
