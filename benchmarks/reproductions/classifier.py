"""The two-hidden-layer classifier with its decision stage, on scikit-learn's digits."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedKFold

from benchmarks.reproductions.figures import markdown
from nncore.decision import comparator_tree, k_winners, maxnet, winner_take_all
from nncore.kernel import make_patterns
from nncore.network import new_network
from nncore.presets import PRESETS
from nncore.scaling import Scaler
from nncore.trainers import Backpropagation
from nncore.training import fit

EPOCHS = 100


def table() -> str:
    images, digits = load_digits(return_X_y=True)
    design, rng, outputs = PRESETS["two-layer"], np.random.default_rng(0), np.zeros((len(digits), 10))
    for training, test in StratifiedKFold(5, shuffle=True, random_state=0).split(images, digits):
        scaler, sizes = Scaler.of(images[training], design.scaling), (64, *design.hidden, 10)
        net = new_network(sizes, rng, 0.0, design.activation, design.output, uniform=design.uniform)
        patterns = make_patterns(scaler.scaled(images[training]), np.eye(10), digits[training])
        net = fit(net, Backpropagation(design.rate), patterns, rng, EPOCHS).net
        outputs[test] = net.outputs(scaler.scaled(images[test]))
    answers = {
        "Winner-take-all": winner_take_all(outputs)[:, None],
        "MAXNET": maxnet(outputs)[:, None],
        "Comparator tree": comparator_tree(outputs)[:, None],
        "2 winners": k_winners(outputs, 2),
        "3 winners": k_winners(outputs, 3),
    }
    lines = [
        [name, f"{(found == digits[:, None]).any(axis=1).mean():.1%}"] for name, found in answers.items()
    ]
    return markdown(["Decision stage", "The right digit is named"], lines)
