from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbclass import ModelError
from nbclass.counts import ONE, Counts, count
from nbclass.counts.table import Table
from nbclass.features import EVENT_MODELS, Scheme
from nbclass.features.texts import pack

# Some keys differ only in their lowest bits, where sorting keeps the index.
KEYS = st.sampled_from([0, 1, 2, 16, 17, 5 << 40, (5 << 40) + 1, 1 << 62, (1 << 63) - 1])
ENTRIES = st.lists(st.tuples(KEYS, st.integers(0, 3), st.integers(-2, 2), st.integers(-2, 2)))
ROWS = st.lists(st.tuples(st.text("ab c1.", max_size=20), st.sampled_from("xyz")), max_size=12)


def table_of(entries):
    keys, labels, mass, documents = np.array(entries, np.int64).reshape(-1, 4).T.copy()
    return Table.of(keys, labels.astype(np.int32), mass, documents)


def listed(table):
    return list(zip(*(column.tolist() for column in table), strict=True))


def summed(entries):
    mass, documents = Counter(), Counter()
    for key, label, some_mass, some_documents in entries:
        mass[key, label] += some_mass
        documents[key, label] += some_documents
    return sorted((*at, mass[at], documents[at]) for at in mass if mass[at] or documents[at])


def counted(scheme, rows):
    return count(scheme, [text for text, _ in rows], [label for _, label in rows])[0]


@given(parts=st.lists(ENTRIES, max_size=4), keys=st.lists(KEYS))
def test_tables_add_up_like_dictionaries(either_way, parts, keys):
    total = Table.sum([table_of(part) for part in parts])
    expected = summed([entry for part in parts for entry in part])
    assert listed(total) == expected
    assert listed(total.only(np.array(keys, np.int64))) == [e for e in expected if e[0] in keys]


@given(rows=ROWS, random=st.randoms(), event_model=st.sampled_from(EVENT_MODELS))
def test_counts_depend_on_neither_order_nor_sharding(assert_same_counts, rows, random, event_model):
    scheme = Scheme(event_model=event_model)
    whole = counted(scheme, rows)
    random.shuffle(rows)
    cut = random.randint(0, len(rows))
    assert_same_counts(
        Counts.sum([counted(scheme, rows[:cut]), counted(scheme, rows[cut:])]), whole
    )
    assert whole.documents == len(rows)


@given(rows=ROWS)
def test_joining_labels_equals_counting_them_as_one(assert_same_counts, rows):
    names = {"x": "z"}
    joined = counted(Scheme(), [(text, names.get(label, label)) for text, label in rows])
    assert_same_counts(counted(Scheme(), rows).under(joined.labels, names), joined)


def test_counts_of_other_features_do_not_add():
    with pytest.raises(ModelError, match="stem is None in one, english in another"):
        Counts.sum([Counts.none(Scheme()), Counts.none(Scheme(stem="english"))])


@given(rows=ROWS)
def test_counting_equals_a_counter(either_way, rows):
    scheme = Scheme(event_model="multinomial")
    counts = counted(scheme, rows)
    entries = [
        (key, counts.labels.index(label), times * ONE, ONE)
        for text, label in rows
        for key, times in Counter(scheme.cut(pack([text])).keys.tolist()).items()
    ]
    assert listed(counts.features) == summed(entries)
