import pytest

from benchmarks.reproductions import classifier, data


def test_the_two_layer_classifier_reads_digits_alike_with_each_decision_circuit():
    shares = [float(line.split("|")[2].strip(" %")) for line in classifier.table().splitlines()[2:]]
    assert 96 < shares[0] == shares[1] == shares[2] < shares[3] <= shares[4]


def test_the_real_series_are_read_as_their_publishers_give_them(real_data):
    closes = data.thesis_closes(real_data)
    assert closes.shape == (79, 6)
    assert closes["Athens"].iloc[[0, -1]].tolist() == [5207.43, 4303.77]
    assert data.rouble_rates(real_data)["Lira"].series.values[-1] == pytest.approx(4.03499)
