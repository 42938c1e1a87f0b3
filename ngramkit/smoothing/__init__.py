"""From counts to probabilities: each smoother as a formula, and the estimator that applies one."""
