"""Tables as users bring them: whole or in batches, in any container and dtype."""

import pickle
import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from nbclass import NaiveBayes

KINDS = ["categorical", "binary", "categorical", "gaussian", "gaussian"]
CONTAINERS = {
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow dtypes": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "arrow table": pa.Table.from_pandas,
    "category": lambda frame: frame.astype({"spf": pd.CategoricalDtype(["x", *ORDER])}),
    "floats": lambda frame: frame.astype({"signed": float, "hops": np.float32}),
    "array": lambda frame: frame.to_numpy(object, na_value=pd.NA),
    "lists": lambda frame: frame.to_numpy().tolist(),
    "mappings": lambda frame: frame.to_dict("records"),
}
ORDER = ["pass", "none", "fail"]


def batched(clf, X, y, size):
    for start in range(0, len(y), size):
        clf.partial_fit(X[start : start + size], y[start : start + size])
    return clf


@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_neither_gaps_nor_the_container_change_anything(mail, gappy, container, structure):
    for frame, y in mail, gappy:
        plain = NaiveBayes(structure=structure).fit(frame, y)
        other = NaiveBayes(structure=structure).fit(container(frame), y)
        assert list(other.kinds_.values()) == KINDS
        for clf, table in (other, container(frame)), (other, frame), (plain, container(frame)):
            assert_allclose(clf.predict_proba(table), plain.predict_proba(frame), atol=1e-12)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.uint64, np.float16, object])
def test_numbers_are_codes_up_to_31(dtype):
    X = np.array([[0, 0, 0, 127], [1, 31, 32, 1]], dtype)
    kinds = NaiveBayes().fit(X, [0, 1]).kinds_
    assert list(kinds.values()) == ["binary", "categorical", "gaussian", "gaussian"]


def test_numbers_that_wrap_to_codes_in_a_byte_are_not_codes():
    assert NaiveBayes().fit(np.array([[256], [257]]), [0, 1]).kinds_ == {0: "gaussian"}


@pytest.mark.parametrize(
    "as_time",
    [
        lambda days: pd.to_datetime(days, unit="D"),
        lambda days: pd.to_datetime(days, unit="D", utc=True).dt.tz_convert("Asia/Tokyo"),
        lambda days: pd.to_datetime(days, unit="D").dt.date,
        lambda days: pd.to_datetime(days, unit="D").astype("date32[pyarrow]"),
        lambda days: pd.to_datetime(days, unit="D", utc=True).astype(object),
        lambda days: pd.to_timedelta(days, unit="D"),
        lambda days: pd.to_timedelta(days, unit="D").astype("duration[s][pyarrow]"),
    ],
)
def test_a_time_is_a_number_of_days(gappy, as_time, structure):
    frame, y = gappy
    timed = frame.assign(age=as_time(frame.age))
    clf, plain = (NaiveBayes(structure=structure).fit(table, y) for table in (timed, frame))
    assert clf.kinds_["age"] == "gaussian"
    assert_allclose(clf.predict_proba(timed), plain.predict_proba(frame), atol=1e-4)
    for day in date(1970, 9, 8), "1970-09-08", np.datetime64("1970-09-08"):
        assert clf.query({"age": day}) == pytest.approx(plain.query({"age": 250}))


def test_empty_and_constant_columns_tell_nothing(mail, structure):
    frame, y = mail
    wider = frame.assign(nan=np.nan, none=None, same="x", one=1, half=0.1)
    clf = NaiveBayes(structure=structure).fit(wider, y)
    assert clf.kinds_["nan"] == clf.kinds_["none"] == "empty"
    expected = NaiveBayes(structure=structure).fit(frame, y).predict_proba(frame)
    assert_allclose(clf.predict_proba(wider.assign(nan=3.5, none="a", one=9, half=7.0)), expected)


def test_columns_are_matched_by_name(gappy, structure):
    frame, y = gappy
    clf = NaiveBayes(structure=structure).fit(frame, y)
    assert clf.feature_names_in_.tolist() == list(frame)
    assert_allclose(clf.predict_proba(frame.iloc[:, ::-1]), clf.predict_proba(frame))
    assert not hasattr(clf.fit(frame.to_numpy(), y), "feature_names_in_")


def test_a_code_read_as_a_string_is_still_known(mail):
    clf = NaiveBayes().fit(*mail)
    assert clf.query({"hops": "3", "age": "250"}) == clf.query({"hops": 3, "age": 250})


def test_sparse_zeros_are_values_and_masked_cells_are_gaps(mail):
    X, y = mail[0][["signed", "hops"]].to_numpy(int), mail[1]
    clf = NaiveBayes().fit(sparse.csr_array(X), y)
    assert_allclose(clf.predict_proba(X), NaiveBayes().fit(X, y).predict_proba(sparse.coo_array(X)))
    masked, gaps = np.ma.masked_equal(X, 2), np.where(X == 2, np.nan, X)
    assert_allclose(clf.predict_proba(masked), clf.predict_proba(gaps))


@pytest.mark.parametrize("size", [7, 100])
def test_batches_add_up_through_new_classes_categories_and_kinds(gappy, size, structure):
    frame, y = gappy
    frame = frame.assign(late=frame.spf.where(frame.index > 150), rising=frame.index // 100 * 20)
    if structure == "tree":
        frame = frame.drop(columns=["age", "score"])  # whose bins the first rows would fix
    y = np.where(frame.index > 250, "bulk", y)
    whole = NaiveBayes(structure=structure).fit(frame, y)
    parts = batched(NaiveBayes(structure=structure), frame, y, size)
    assert parts.kinds_ == whole.kinds_
    assert_allclose(parts.predict_proba(frame), whole.predict_proba(frame), atol=1e-10)


def test_a_tree_taught_row_by_row_still_gets_bins(mail):
    X, y = mail[0][["age"]].to_numpy()[:60], mail[1][:60]
    clf = batched(NaiveBayes(structure="tree"), X, y, 1)
    assert clf.predict([[150], [550]]).tolist() == ["spam", "ham"]


def test_texts_and_classes_may_come_late(structure):
    clf = NaiveBayes(structure=structure, kinds="text")
    clf.partial_fit([[None]], ["ham"], classes=["spam", "ham", "bulk"])
    assert clf.predict_proba([["cash"]]).tolist() == [[0, 1, 0]]
    batched(clf, [["win cash now"], ["see you at lunch"]] * 3, ["spam", "ham"] * 3, 1)
    assert clf.predict([["cash"], ["lunch"]]).tolist() == ["spam", "ham"]


def test_a_weight_is_a_number_of_copies(gappy, structure):
    frame, y = gappy
    weights = np.arange(300) % 3 * (frame.spf != "none").to_numpy()
    copies = np.repeat(np.arange(300), weights)
    weighted = NaiveBayes(structure=structure).fit(frame, y, weights)
    repeated = NaiveBayes(structure=structure).fit(frame.iloc[copies], y[copies])
    assert_allclose(weighted.predict_proba(frame), repeated.predict_proba(frame))


@pytest.mark.parametrize("dtype", [bool, float, "Int64", "category", str, object])
def test_labels_keep_their_type(mail, dtype):
    y = pd.Series(mail[1] == "spam").astype(dtype)
    clf = NaiveBayes(class_prior=[1, 3]).fit(mail[0], y)
    assert list(map(repr, clf.query())) == list(map(repr, sorted(set(y.tolist()))))
    assert list(clf.query().values()) == pytest.approx([0.25, 0.75])


def test_a_pickle_predicts_and_learns_on(gappy, structure):
    frame, y = gappy[0].assign(body=gappy[1]), gappy[1]
    clf = NaiveBayes(structure=structure, kinds={"body": "text"}).fit(frame, y)
    clf.predict(frame)
    copy = pickle.loads(pickle.dumps(clf))
    after = (each.partial_fit(frame[:9], y[:9]).predict_proba(frame) for each in (copy, clf))
    assert_allclose(*after)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.drop(columns="age"), "lack 'age'"),
        (lambda f: f.assign(extra=1), "no column 'extra'"),
        (lambda f: f.rename(columns={"age": "spf"}), "Two columns are named 'spf'"),
        (lambda f: f.assign(score=np.inf), "'score' holds infinity"),
        (lambda f: f.assign(score="high"), "'score' must hold numbers"),
        (lambda f: f.assign(score=pd.Timestamp(0)), "'score' must hold numbers"),
        (lambda f: f[:10], "10 rows but 300 labels"),
    ],
)
def test_a_bad_batch_is_explained_and_changes_nothing(mail, change, message, structure):
    frame, y = mail
    clf = NaiveBayes(structure=structure).fit(frame, y)
    before = clf.partial_fit(frame, y, sample_weight=0).predict_proba(frame)
    with pytest.raises(ValueError, match=message):
        clf.partial_fit(change(frame), y)
    assert_allclose(clf.partial_fit(frame, y, sample_weight=0).predict_proba(frame), before)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"structure": "forest"}, "choose from 'star', 'tree'"),
        ({"kinds": {"sfp": "text"}}, "no column 'sfp'"),
        ({"kinds": "normal"}, "no kind 'normal'"),
        ({"kinds": ["text"]}, "lists 1 columns"),
        ({"kinds": {"spf": "binary"}}, "'spf' is binary but has 3 values"),
        ({"alpha": 0}, "alpha must be above 0"),
    ],
)
def test_bad_settings_are_explained(mail, settings, message):
    with pytest.raises(ValueError, match=message):
        NaiveBayes(**settings).fit(*mail)


def test_nearly_unique_strings_need_a_kind(mail):
    frame, y = mail[0].assign(id=[f"m{i}" if i % 2 else None for i in range(300)]), mail[1]
    with pytest.raises(ValueError, match=r"kinds=\{'id': 'text'\}"):
        NaiveBayes().fit(frame, y)
    assert NaiveBayes(kinds={"id": "categorical"}).fit(frame, y).kinds_["id"] == "categorical"


def test_a_missing_label_is_refused():
    with pytest.raises(ValueError, match="NaN or None"):
        NaiveBayes().fit([[0], [1]], ["ham", float("nan")])


def test_pandas_is_not_needed():
    program = (
        "import sys; sys.modules['pandas'] = None; from nbclass import NaiveBayes;"
        "print(NaiveBayes().fit([['a'], ['b'], [None]], [0, 1, 1]).predict([['a']]))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0]\n"
