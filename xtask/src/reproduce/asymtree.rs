//! asymtree published no table. It claims that `lambda` trades purity for one-sided splits.

use anyhow::Result;
use tree_eval::{Measure, Task};

use super::suite::Outcome;
use super::{Mismatches, table};

const LAMBDAS: [f64; 6] = [0.0, 0.001, 0.01, 0.1, 1.0, 10.0];

pub fn run(tasks: &[Task]) -> Result<Mismatches> {
    println!(
        "## asymtree\n\nUnpruned trees; means over {} sets. As published, it is additive with lambda=1.\n",
        tasks.len()
    );
    let row = |name: &str, outcome: &Outcome| -> Result<_> {
        let means =
            outcome.means(None, [Measure::Accuracy, Measure::Auc, Measure::Leaves, Measure::Depth])?;
        Ok(table::row(name, means.into_iter().zip([3, 3, 0, 0])))
    };
    let published = |settings: &str| Outcome::of(&format!("asymtree:preset=published,{settings}"), tasks);
    let cart = Outcome::of("cart:preset=published", tasks)?;
    let (mut rows, mut mismatches) = (vec![row("CART", &cart)?], Mismatches::new());
    for strategy in ["additive", "proportional"] {
        for lambda in LAMBDAS {
            let outcome = published(&format!("strategy={strategy},lambda={lambda}"))?;
            let name = format!("{strategy}, lambda={lambda}");
            if lambda == 0.0 && !outcome.answers_as(&cart) {
                mismatches.push(format!("asymtree, {name}: its answers differ from CART's"));
            }
            rows.push(row(&name, &outcome)?);
        }
    }
    rows.push(row("lexicographic", &published("strategy=lexicographic")?)?);
    table::print("Split rule|Accuracy|AUC|Leaves|Depth", rows);
    if mismatches.is_empty() {
        println!("With lambda=0, every test row gets CART's answer.\n");
    }
    Ok(mismatches)
}
