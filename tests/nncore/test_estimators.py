import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine, make_moons
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from nncore import Classifier, Regressor
from nncore.errors import SettingsError


@parametrize_with_checks([Classifier(), Regressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_raw_tables_need_no_scaling_or_tuning():
    assert cross_val_score(Classifier(), *load_wine(return_X_y=True)).mean() > 0.95
    assert cross_val_score(Regressor(), *load_diabetes(return_X_y=True, scaled=False)).mean() > 0.44


def test_the_hidden_layer_is_sized_unless_it_is_given():
    table, labels = make_moons(400, noise=0.1, random_state=0)
    sized, flat = Classifier().fit(table, labels), Classifier(hidden=()).fit(table, labels)
    assert (len(sized.hidden_), flat.hidden_) == (1, ())
    assert sized.score(table, labels) > 0.97 > flat.score(table, labels)
    assert Classifier(hidden=(6, 4)).fit(table, labels).hidden_ == (6, 4)


def test_a_bad_parameter_is_named():
    with pytest.raises(SettingsError, match="activation is 'gelu'"):
        Regressor(activation="gelu").fit(np.eye(3), np.arange(3))
