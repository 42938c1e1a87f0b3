"""Fit the speller's weights: first the company that words keep, and then the network that reads it."""

from collections.abc import Sequence

import numpy as np

from ngramkit.language.model import Model
from ngramkit.spelling.proofreader import Proofreader
from ngramkit.spelling.scores import Weights
from ngramkit.tuning.company import tally_company, with_tallies
from ngramkit.tuning.examples import examples_of
from ngramkit.tuning.fitting import Examples, fit
from ngramkit.tuning.material import Pair, training_pairs_by_part

PARTS = 5


def fit_speller(model: Model, start: Proofreader, lines: Sequence[str], given: Sequence[Sequence[Pair]]) -> Weights:
    """Each part of the lines is read with the company of the other parts. Its own would give the answers away."""
    old, parts = start.knowledge.weights, [lines[k::PARTS] for k in range(PARTS)]
    tallies = [tally_company(start, part) for part in parts]
    total = np.sum(tallies, axis=0)
    companies = [with_tallies(old.company, total - own) for own in [*tallies, 0]]
    examples = [
        examples_of(pairs, start.with_weights(old._replace(company=company)))
        for pairs, company in zip(training_pairs_by_part(model, parts, given), companies, strict=True)
    ]
    return old._replace(network=fit(Examples.joined(examples), old.network), company=companies[-1])
