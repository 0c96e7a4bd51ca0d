//! The peers' side, which `benches/peers.py` runs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::Timing;
use super::contests::{BOOSTERS, Contest, EXPLAINERS, Work, Workload};

const PACKAGES: &[&str] = &[
    "scikit-learn",
    "scikit-learn-intelex",
    "biosphere",
    "lightgbm",
    "treelite",
    "pandas",
    "isodendron==0.1.0",
];
/// asymtree is compiled against scikit-learn's internals.
const ASYMTREE_PACKAGES: &[&str] = &["asymtree==0.1.9", "scikit-learn==1.8.0", "numpy<2"];
/// These two lists need Python 3.12. oneDAL imports `packaging` without asking for it.
const BOOSTER_PACKAGES: &[&str] =
    &["hessboost", "xgboost-cpu", "bonsai-gbt", "lightgbm", "scikit-learn-intelex", "packaging"];
const SHAP_PACKAGES: &[&str] = &["hessboost", "xgboost-cpu", "woodelf_explainer", "shap"];

pub struct Peers {
    /// Where the synthetic workloads are kept.
    pub folder: PathBuf,
    /// Several contests share a yardstick.
    answers: RefCell<HashMap<Vec<OsString>, String>>,
}

impl Peers {
    pub fn new(folder: PathBuf) -> Result<Self> {
        std::fs::create_dir_all(&folder)?;
        Ok(Self { folder, answers: RefCell::default() })
    }

    /// Makes the contest's workload, unless it is there.
    pub fn prepare(&self, contest: &Contest) -> Result<()> {
        match contest.workload.arrays() {
            Some((source, name)) if !self.folder.join(name).with_extension("test_targets.f32").exists() => {
                self.call("make", source.into(), &[], 1).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub fn time(&self, contest: &Contest, threads: usize) -> Result<Vec<(&'static str, Timing)>> {
        let workloads: Vec<OsString> = match &contest.workload {
            Workload::Files(files) => files.iter().map(Into::into).collect(),
            made => made.arrays().map(|(_, name)| name.into()).into_iter().collect(),
        };
        let time_once = |peer: &str, settings: &[&str]| {
            let mut timing = Timing::default();
            for workload in &workloads {
                let printed = self.call(peer, workload.clone(), settings, threads)?;
                let answer: serde_json::Value =
                    serde_json::from_str(printed.lines().last().unwrap_or_default())?;
                // A booster's one run times both its fit and its prediction.
                let seconds = answer.get("predict_seconds").filter(|_| contest.work == Work::Predict);
                let seconds =
                    seconds.unwrap_or(&answer["seconds"]).as_f64().context("the peer gave no time")?;
                (timing.seconds, timing.loss) =
                    (timing.seconds + contest.factor * seconds, answer["loss"].as_f64());
                (timing.accuracy, timing.leaves) = (answer["accuracy"].as_f64(), answer["leaves"].as_f64());
            }
            Ok(timing)
        };
        let time_peer = |&peer: &&'static str| {
            let timing = match contest.work {
                Work::ColdFit => Timing::median(|run| time_once(peer, &[&format!("cold={run}")]))?,
                _ => time_once(peer, &contest.settings)?,
            };
            Ok((if contest.factor == 1.0 { peer } else { "the original, inferred" }, timing))
        };
        contest.peers.iter().map(time_peer).collect()
    }

    fn call(&self, peer: &str, workload: OsString, settings: &[&str], threads: usize) -> Result<String> {
        let mut arguments = vec![peer.into(), workload, format!("threads={threads}").into()];
        arguments.extend(settings.iter().map(Into::into));
        if let Some(answer) = self.answers.borrow().get(&arguments) {
            return Ok(answer.clone());
        }
        let (environment, packages) = match peer {
            "asymtree" => ("asymtree", ASYMTREE_PACKAGES),
            _ if BOOSTERS.contains(&peer) => ("boosters", BOOSTER_PACKAGES),
            _ if EXPLAINERS.contains(&peer) => ("shap", SHAP_PACKAGES),
            _ => ("peers", PACKAGES),
        };
        let mut command = Command::new(crate::python::environment(environment, packages)?);
        command
            .args(["-W", "ignore"])
            .arg(crate::in_repository("benches/peers.py"))
            .arg(&self.folder)
            .args(&arguments);
        for variable in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"] {
            command.env(variable, threads.to_string());
        }
        let answer = crate::command::output(&mut command)?;
        self.answers.borrow_mut().insert(arguments, answer.clone());
        Ok(answer)
    }
}
