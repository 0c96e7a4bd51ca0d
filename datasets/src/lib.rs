//! The data sets that are built into treebench, as CSV text. The label column is `class`, or `target` for a number.
//!
//! ```
//! let iris = treebench_datasets::find("iris").unwrap();
//! assert_eq!(iris.csv.lines().count(), 151);
//! ```

#![forbid(unsafe_code)]

/// One built-in data set.
#[derive(Clone, Copy, Debug)]
pub struct Bundled {
    /// What the command line calls it.
    pub name: &'static str,
    /// The table, with a header.
    pub csv: &'static str,
    /// Who made it, and its licence where one is known.
    pub credit: &'static str,
}

impl Bundled {
    /// Whether the label is a number.
    pub fn is_regression(&self) -> bool {
        REGRESSION.iter().any(|set| set.name == self.name)
    }
}

macro_rules! bundle {
    ($($name:literal: $credit:literal,)*) => {
        &[$(Bundled { name: $name, csv: include_str!(concat!("../data/", $name, ".csv")), credit: $credit }),*]
    };
}

/// The sets for classification: ten with numeric columns, then seven with categories or missing values.
pub const ALL: &[Bundled] = bundle! {
    "iris": "R. A. Fisher; UCI repository (CC BY 4.0, unconfirmed)",
    "wine": "M. Forina et al.; UCI repository (CC BY 4.0, unconfirmed)",
    "breast_cancer": "W. Wolberg, W. Street, O. Mangasarian; UCI repository (CC BY 4.0, unconfirmed)",
    "moons": "synthetic; scikit-learn (BSD-3)",
    "diabetes": "NIDDK, V. Sigillito; licence not stated",
    "ionosphere": "V. Sigillito, Johns Hopkins APL; UCI repository (CC BY 4.0, unconfirmed)",
    "sonar": "R. Gorman, T. Sejnowski; UCI repository (CC BY 4.0, unconfirmed)",
    "vehicle": "Turing Institute, J. P. Siebert (Statlog); UCI repository (CC BY 4.0, unconfirmed)",
    "kc1": "NASA Metrics Data Program; PROMISE repository (Sayyad Shirabad, Menzies), asks for acknowledgment",
    "pc1": "NASA Metrics Data Program; PROMISE repository (Sayyad Shirabad, Menzies), asks for acknowledgment",
    "credit-g": "H. Hofmann; UCI repository (CC BY 4.0, unconfirmed)",
    "soybean": "R. Michalski, R. Chilausky; UCI repository (CC BY 4.0, unconfirmed)",
    "vote": "J. Schlimmer, Congressional Quarterly Almanac; UCI repository (CC BY 4.0, unconfirmed)",
    "penguins": "K. Gorman, Palmer Station LTER, A. Horst, A. Hill; CC0",
    "titanic": "T. Cason, F. Harrell (titanic3); OpenML licence field: Public",
    "car": "M. Bohanec, B. Zupan; via KEEL; UCI repository (CC BY 4.0, unconfirmed)",
    "kr-vs-kp": "A. Shapiro; UCI repository (CC BY 4.0, unconfirmed)",
};

/// The sets for regression.
pub const REGRESSION: &[Bundled] = bundle! {
    "abalone": "W. Nash et al.; UCI repository (CC BY 4.0, unconfirmed)",
    "concrete": "I-C. Yeh; UCI repository (CC BY 4.0, unconfirmed)",
    "fish-toxicity": "M. Cassotti et al.; UCI repository (CC BY 4.0, unconfirmed)",
    "wine-quality": "P. Cortez et al.; UCI repository (CC BY 4.0, unconfirmed)",
    "yacht": "J. Gerritsma et al.; UCI repository (CC BY 4.0, unconfirmed)",
};

/// Every set, of either task.
pub fn both_tasks() -> impl Iterator<Item = &'static Bundled> + Clone {
    ALL.iter().chain(REGRESSION)
}

/// The set with this name.
pub fn find(name: &str) -> Option<&'static Bundled> {
    both_tasks().find(|set| set.name == name)
}
