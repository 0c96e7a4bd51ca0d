"""Writes reference.json: made-up scores and what SciPy, scikit-posthocs and baycomp say about them."""

import itertools
import json
from pathlib import Path
from typing import Any

import baycomp
import numpy as np
import scikit_posthocs
from numpy.typing import NDArray
from scikit_posthocs._adjustment import adjust_pvalues
from scipy import stats

RANDOM = np.random.default_rng(1)


def draw(rows: int, learners: int, decimals: int) -> NDArray[np.float64]:
    """Few decimals force ties and zero differences."""
    level = RANDOM.uniform(0.6, 0.85, (rows, 1)) + np.linspace(0.025, 0, learners)
    return np.round(level + RANDOM.normal(0, 0.015, (rows, learners)), decimals)


def wilcoxon(differences: NDArray[np.float64]) -> float:
    # SciPy's manual asks for this rounding, without which equal differences are not seen as tied.
    kept = np.round(differences[differences != 0], 12)
    method = "asymptotic" if len(kept) > 50 else "exact"
    if len(kept) <= 50 and len(set(abs(kept))) < len(kept):
        method = stats.PermutationMethod(n_resamples=np.inf)
    return float(stats.wilcoxon(kept, method=method).pvalue)


def with_holm(pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    adjusted = adjust_pvalues(np.array([pair["p"] for pair in pairs]), "holm")
    return [pair | {"adjusted_p": p} for pair, p in zip(pairs, adjusted, strict=True)]


def many_sets(n: int, k: int, decimals: int) -> dict[str, Any]:
    scores = draw(n, k, decimals)
    chi, chi_p = stats.friedmanchisquare(*scores.T)
    f = (n - 1) * chi / (n * (k - 1) - chi)
    nemenyi = scikit_posthocs.posthoc_nemenyi_friedman(scores).to_numpy()
    # In whole units, so that baycomp sees which sums lie exactly on the margin.
    whole = np.round(scores * 10**decimals)
    pairs = []
    for a, b in itertools.combinations(range(k), 2):
        differences = scores[:, a] - scores[:, b]
        pairs.append(
            {
                "learners": [a, b],
                "p": wilcoxon(differences),
                "nemenyi_p": nemenyi[a, b],
                "interval": list(stats.ttest_1samp(differences, 0).confidence_interval()),
                "effect_size": differences.mean() / differences.std(ddof=1),
                "odds": baycomp.SignedRankTest.probs(
                    whole[:, a], whole[:, b], 10 ** (decimals - 2), random_state=0
                ),
            }
        )
    quantile = stats.studentized_range.ppf(0.95, k, np.inf)
    return {
        "scores": scores.tolist(),
        "mean_ranks": stats.rankdata(-scores, axis=1).mean(axis=0).tolist(),
        "friedman": [chi, chi_p, f, stats.f.sf(f, k - 1, (k - 1) * (n - 1))],
        "critical_difference": quantile * np.sqrt(k * (k + 1) / (12 * n)),
        "pairs": with_holm(pairs),
    }


def one_set(repeats: int, folds: int) -> dict[str, Any]:
    scores = draw(repeats * folds, 3, 2)
    pairs = []
    for a, b in itertools.combinations(range(3), 2):
        x, y = scores[:, a], scores[:, b]
        mean, variance, freedom = baycomp.CorrelatedTTest.compute_statistics(y, x, repeats)
        pairs.append(
            {
                "learners": [a, b],
                "p": 2 * stats.t.sf(abs(mean) / np.sqrt(variance), freedom),
                "interval": stats.t.interval(0.95, freedom, mean, np.sqrt(variance)),
                "effect_size": mean / (x - y).std(ddof=1),
                "odds": baycomp.CorrelatedTTest.probs(x, y, 0.01, repeats),
            }
        )
    return {"scores": scores.tolist(), "folds": folds, "pairs": with_holm(pairs)}


CASES = {
    "many_sets": [many_sets(*shape) for shape in [(4, 3, 3), (9, 5, 2), (14, 3, 2), (30, 3, 7), (80, 3, 2)]],
    "one_set": [one_set(*shape) for shape in [(1, 2), (1, 5), (5, 10)]],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(CASES, separators=(",", ":")) + "\n")
