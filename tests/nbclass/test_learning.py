import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbclass
from nbclass import Model, ModelError
from nbclass.counts import count
from nbclass.features import EVENT_MODELS, Scheme
from nbclass.learning import Outcome

TEXTS = st.sampled_from(["a b", "b c c", "c d 12", "e", "a b c d e f", ""])
LESSONS = st.lists(st.lists(st.tuples(TEXTS, st.sampled_from("xyz")), max_size=3) | st.sets(TEXTS))


@given(lessons=LESSONS)
def test_any_history_equals_counting_what_is_left(assert_same_counts, lessons):
    model, held = Model.empty(), {}
    for lesson in lessons:
        if isinstance(lesson, set):
            model.forget(sorted(lesson))
            held = {text: label for text, label in held.items() if text not in lesson}
        else:
            model.learn([text for text, _ in lesson], [label for _, label in lesson])
            held.update(lesson)
    assert_same_counts(model.learned.counts, count(Scheme(), list(held), list(held.values()))[0])
    assert len(model.learned.taught) == len(held)


@pytest.mark.parametrize("event_model", EVENT_MODELS)
def test_learning_counts_once_moves_and_is_undone(messages, assert_same_counts, event_model):
    model, text = nbclass.train(*messages, event_model=event_model), ["a quokka for lunch, lunch"]
    before, chances = model.learned.counts, model.predict_proba(text)
    assert model.learn(text, ["Spam"]) == Outcome(learned=1)
    as_spam = model.predict_proba(text)
    assert model.learn(text, ["spam"]) == Outcome(unchanged=1)
    assert model.learn(text, ["ham"]) == Outcome(moved=1)
    assert as_spam[0, 1] > chances[0, 1] > model.predict_proba(text)[0, 1]
    assert model.forget(text) == Outcome(forgotten=1)
    assert model.forget(text) == Outcome(unchanged=1)
    assert_same_counts(model.learned.counts, before)
    np.testing.assert_array_equal(model.predict_proba(text), chances)


def test_forgetting_a_training_text_takes_its_copies_and_its_added_weight(messages):
    texts, labels = messages
    model = nbclass.train(texts + texts[:9], labels + labels[:9])
    model.forget(texts)
    counts = model.learned.counts
    assert (model.labels, counts.features.size, counts.ledger.size) == ([], 0, 0)
    assert not model.learned.words


def test_an_empty_model_is_unsure_until_it_has_seen_enough_of_two_labels(messages):
    model = Model.empty()
    ham, spam = ([t for t, of in zip(*messages, strict=True) if of == x] for x in ("ham", "spam"))
    assert model.classify(spam[0]).label is None
    with pytest.raises(ModelError, match="empty"):
        model.predict(spam)
    model.learn(ham, ["ham"] * len(ham))
    model.learn(spam[:9], ["spam"] * 9)
    assert model.classify(spam[0]).label is None
    model.learn(spam[9:10], ["spam"])
    assert model.classify(spam[0]).label == "spam"
    assert model.learned.tuning_is_due
    assert not nbclass.tune(model, *messages).learned.tuning_is_due


def test_tuning_is_due_once_the_model_has_doubled_or_gained_a_label(model, tickets):
    assert not model.learned.tuning_is_due
    model.learn(tickets[0][:1], ["ticket"])
    assert model.learned.tuning_is_due
    model.forget(tickets[0][:1])
    assert not model.learned.tuning_is_due
    model.learn([f"note {i}" for i in range(300)], ["ham"] * 300)
    assert model.learned.tuning_is_due
