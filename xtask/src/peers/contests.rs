//! What is timed, against whom, and the ratio that it should reach.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const PLAIN_FOREST: &str = "forest:preset=published";
const BOOSTED: &str = "boost:preset=published";
const REGRESSION: &str = "task=regression";
const CART: &str = "cart:preset=published";
/// On the suite's folds the original hypothesis tree takes this many times as long as scikit-learn's tree. It is not
/// packaged, so its time is inferred.
const ORIGINAL_HYPOTHESIS_TREE: f64 = 135.0;
/// The peers for boosting, which have an environment of their own. The first sets the test loss to reach.
pub const BOOSTERS: [&str; 6] =
    ["XGBoost", "hessboost", "bonsai", "oneDAL boosting", "LightGBM", "LightGBM quantised"];
/// The peers for SHAP values, which have an environment of their own.
pub const EXPLAINERS: [&str; 4] = ["hessboost SHAP", "XGBoost SHAP", "Woodelf", "shap"];

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Fit,
    /// The one fit of a fresh `treebench fit`.
    ColdFit,
    Predict,
    /// The fits of a 5-fold cross-validation.
    FitFolds,
    /// 100 settings by 5 folds, and a last fit.
    SearchGrid,
    /// A 5-fold study of every learner.
    Study,
    ReadCsv,
    /// The SHAP values of as many test rows as the setting `explained` says.
    Shap,
}

#[derive(Clone, Copy)]
pub enum Likeness {
    Identical,
    /// The same kind of tree, but for ties, bins or random draws.
    Similar,
    /// Our loss on the test rows is at most 3% above the first peer's.
    AsAccurate,
    /// The peer is only a yardstick.
    Unrelated,
}

#[derive(Clone)]
pub enum Workload {
    Synthetic(&'static str),
    /// A CSV file, made into arrays like those, with text as codes and a fifth of the rows for testing.
    Divided(PathBuf),
    /// Times add up over the files.
    Files(Vec<PathBuf>),
}

#[derive(Clone)]
pub struct Contest {
    pub name: String,
    pub work: Work,
    pub workload: Workload,
    pub learner: &'static str,
    /// Parameters that both sides get.
    pub settings: Vec<&'static str>,
    pub peers: Vec<&'static str>,
    /// What the peers' times are multiplied by.
    pub factor: f64,
    pub likeness: Likeness,
    pub target: f64,
}

impl Contest {
    fn new(
        title: &str,
        work: Work,
        workload: &'static str,
        learner: &'static str,
        settings: &[&'static str],
    ) -> Self {
        let name = format!("{title}, {workload} {}", settings.join(" ")).trim_end().to_owned();
        let (workload, settings) = (Workload::Synthetic(workload), settings.to_vec());
        Self {
            name,
            work,
            workload,
            learner,
            settings,
            peers: Vec::new(),
            factor: 1.0,
            likeness: Likeness::Similar,
            target: 1.0,
        }
    }

    fn against(self, peers: &[&'static str], likeness: Likeness, target: f64) -> Self {
        Self { peers: peers.to_vec(), likeness, target, ..self }
    }

    pub fn missing_file(&self) -> Option<&PathBuf> {
        match &self.workload {
            Workload::Synthetic(_) => None,
            Workload::Divided(file) => Some(file).filter(|file| !file.exists()),
            Workload::Files(files) => files.iter().find(|file| !file.exists()),
        }
    }

    pub fn setting(&self, key: &str) -> Option<&'static str> {
        self.settings.iter().find_map(|setting| setting.strip_prefix(key)?.strip_prefix('='))
    }
}

impl Workload {
    /// What its arrays are made from, and the name of their files.
    pub fn arrays(&self) -> Option<(&OsStr, &OsStr)> {
        match self {
            Self::Synthetic(name) => Some((name.as_ref(), name.as_ref())),
            Self::Divided(file) => Some((file.as_os_str(), file.file_stem()?)),
            Self::Files(_) => None,
        }
    }
}

pub fn against_peers(data: &Path) -> Vec<Contest> {
    use Likeness::{Identical, Similar, Unrelated};
    use Work::{Fit, FitFolds, Predict, ReadCsv, SearchGrid};
    let file = |folder: &str, name: &str| data.join(format!("data/{folder}/{name}.csv"));
    let mut all = Vec::new();
    for workload in ["small", "medium", "integer", "large", "wide"] {
        for settings in [&["max_depth=8"][..], &[]] {
            let mut peers = vec!["oneDAL binned"];
            // The peers left out cannot grow the tree, or take several times as long as the others.
            peers.extend((workload != "large").then_some("oneDAL"));
            peers.extend((workload != "wide").then_some("biosphere"));
            peers.extend((workload != "wide" && !settings.is_empty()).then_some("LightGBM binned"));
            let target = if workload == "wide" { 2.0 } else { 3.0 };
            all.push(
                Contest::new("CART fit", Fit, workload, CART, settings).against(&peers, Similar, target),
            );
        }
    }
    for settings in [&["criterion=entropy", "max_depth=8"][..], &["criterion=entropy"]] {
        all.push(Contest::new("CART fit", Fit, "medium", CART, settings).against(
            &["scikit-learn"],
            Similar,
            15.0,
        ));
    }
    let few_classes = ["large/magic", "large/shuttle", "large/skin", "mixed/adult"].map(|set| (set, 15.0));
    let many_classes = [
        "large/letter",
        "tables/optdigits",
        "tables/weight-lifting",
        "suite/segment",
        "mixed/nursery",
        "mixed/soybean",
        "large/kr-vs-k",
    ];
    for (set, target) in few_classes.into_iter().chain(many_classes.map(|set| (set, 12.0))) {
        let (folder, name) = set.split_once('/').expect("each set names its folder");
        // scikit-learn gets categories one-hot, and so grows another tree.
        let likeness = if folder == "mixed" || name == "kr-vs-k" { Unrelated } else { Similar };
        let workload = Workload::Files(vec![file(folder, name)]);
        all.push(Contest { workload, ..Contest::new("CART fit", Fit, name, CART, &[]) }.against(
            &["scikit-learn"],
            likeness,
            target,
        ));
    }
    all.extend([
        Contest::new("Fit", Fit, "forest", PLAIN_FOREST, &["trees=100"]).against(
            &["oneDAL binned"],
            Similar,
            2.0,
        ),
        Contest::new("Predict", Predict, "medium", CART, &["max_depth=8"]).against(
            &["oneDAL engine"],
            Similar,
            1.2,
        ),
        Contest::new("Predict", Predict, "medium", CART, &[]).against(&["oneDAL engine"], Similar, 2.0),
        Contest::new("Predict", Predict, "forest", PLAIN_FOREST, &["trees=100"]).against(
            &["oneDAL engine"],
            Similar,
            2.0,
        ),
    ]);
    for depth in ["max_depth=8", "max_depth=16"] {
        let published =
            |title, work| Contest::new(title, work, "integer", "isodendron:preset=published", &[depth]);
        all.push(published("isodendron fit", Fit).against(&["C library"], Identical, 8.0));
        all.push(published("isodendron predict", Predict).against(&["C library engine"], Identical, 3.0));
    }
    for strategy in ["strategy=additive", "strategy=lexicographic", "strategy=proportional"] {
        let contest = Contest::new(
            "asymtree fit",
            Fit,
            "medium",
            "asymtree:preset=published",
            &[strategy, "max_depth=8"],
        );
        // The original has no proportional strategy, and runs its additive one instead.
        all.push(contest.against(
            &["asymtree"],
            if strategy.ends_with("proportional") { Unrelated } else { Similar },
            25.0,
        ));
    }
    let suite = Workload::Files(crate::reproduce::suite::names().map(|name| file("suite", name)).collect());
    let folds =
        Contest::new("hypothesis-tree fit", FitFolds, "90 folds", "hypothesis-tree:preset=published", &[]);
    all.push(Contest { workload: suite, factor: ORIGINAL_HYPOTHESIS_TREE, ..folds }.against(
        &["scikit-learn folds"],
        Unrelated,
        200.0,
    ));
    for learner in ["cart", "asymtree", "multiway-id3", "isodendron", "hypothesis-tree"] {
        let target = if learner == "hypothesis-tree" { 1.0 } else { 5.0 };
        let contest = Contest::new(&format!("Default {learner} fit"), Fit, "medium", learner, &[]);
        all.push(contest.against(&["scikit-learn"], Unrelated, target));
    }
    all.push(Contest::new("Grid search", SearchGrid, "small", CART, &[]).against(
        &["GridSearchCV"],
        Unrelated,
        50.0,
    ));
    all.push(Contest::new("Read CSV", ReadCsv, "medium", CART, &[]).against(&["pandas"], Unrelated, 1.0));
    all.extend(cold().into_iter().chain(regression()).chain(boosting(data)).chain(shap()));
    all
}

/// On shapes that nothing was tuned to. Each side's time is that of the first fit in a fresh process.
fn cold() -> [Contest; 4] {
    ["1300x17", "9000x45", "70000x11", "1000000x13"].map(|workload| {
        Contest::new("Cold CART fit", Work::ColdFit, workload, CART, &[]).against(
            &["oneDAL binned", "biosphere"],
            Likeness::Similar,
            3.0,
        )
    })
}

fn regression() -> Vec<Contest> {
    let mut all = Vec::new();
    for workload in ["small", "medium", "integer", "large"] {
        for settings in [&[REGRESSION, "max_depth=8"][..], &[REGRESSION]] {
            let peers = &["oneDAL binned", "biosphere", "LightGBM binned"][..settings.len() + 1];
            all.push(Contest::new("CART fit", Work::Fit, workload, CART, settings).against(
                peers,
                Likeness::Similar,
                2.5,
            ));
        }
    }
    let forest = Contest::new("Fit", Work::Fit, "forest", PLAIN_FOREST, &[REGRESSION, "trees=100"]);
    all.push(forest.against(&["oneDAL binned", "biosphere"], Likeness::Similar, 2.0));
    all
}

fn boosting(data: &Path) -> Vec<Contest> {
    let fit = |workload, settings| Contest::new("Boosted fit", Work::Fit, workload, BOOSTED, settings);
    let real = |folder: &str, name, settings| Contest {
        workload: Workload::Divided(data.join(format!("data/{folder}/{name}.csv"))),
        ..fit(name, settings)
    };
    let fits = ["small", "forest", "medium", "integer", "large"]
        .map(|workload| fit(workload, &[]))
        .into_iter()
        .chain([
            fit("wide", &["rounds=20"]),
            real("mixed", "adult", &[]),
            real("large", "magic", &[]),
            real("regression", "diamonds", &[REGRESSION]),
        ]);
    let predict = Contest::new("Boosted predict", Work::Predict, "medium", BOOSTED, &[]);
    let with_targets = fits.map(|contest| (contest, 2.0)).chain([(predict, 1.2)]);
    with_targets.map(|(contest, target)| contest.against(&BOOSTERS, Likeness::AsAccurate, target)).collect()
}

/// Each side explains its own model of the same shape. The peers left out take several times as long as the others.
fn shap() -> [Contest; 3] {
    let contest = |title, learner, settings: &[&'static str], peers: &[&'static str]| {
        Contest::new(title, Work::Shap, "forest", learner, settings).against(peers, Likeness::Unrelated, 2.0)
    };
    [
        contest("SHAP, boosted", BOOSTED, &["explained=1000"], &EXPLAINERS),
        contest("SHAP, boosted", BOOSTED, &["explained=100000"], &EXPLAINERS[..3]),
        contest("SHAP, deep trees", PLAIN_FOREST, &["trees=100", "explained=1000"], &EXPLAINERS[..2]),
    ]
}

pub fn scaling() -> Vec<Contest> {
    let large = [
        Contest::new("CART fit", Work::Fit, "large", CART, &[]),
        Contest::new("Fit", Work::Fit, "forest", PLAIN_FOREST, &["trees=100"]),
        Contest::new("Boosted fit", Work::Fit, "medium", BOOSTED, &[]),
        Contest::new("Boosted fit", Work::Fit, "large", BOOSTED, &[]),
        Contest::new("Study", Work::Study, "forest", CART, &[]),
        Contest::new("Predict", Work::Predict, "medium", CART, &[]),
        Contest::new("Predict", Work::Predict, "forest", PLAIN_FOREST, &["trees=100"]),
    ];
    let small = Contest::new("CART fit", Work::Fit, "small", CART, &[]);
    let with_targets = large.map(|contest| (contest, 1.7)).into_iter().chain([(small, 0.95)]);
    with_targets
        .map(|(contest, target)| {
            let likeness =
                if contest.work == Work::Study { Likeness::Unrelated } else { Likeness::Identical };
            contest.against(&[], likeness, target)
        })
        .collect()
}
