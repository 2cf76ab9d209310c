"""The page, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

import nbclass

HOSTILE = "<img/src=x/onerror=document.title='run'><script>document.title='run'</script>&amp;"
LATIN_MAIL = (
    "Subject: Déjeuner\nContent-Type: text/plain; charset=iso-8859-1\n\nAu café à midi\n"
).encode("latin-1")


def visit(page, address, name):
    page.goto(f"{address}/#{name}")
    return settled(page.locator(f"[data-view={name}]"))


def settled(view):
    expect(view).to_be_visible()
    expect(view).not_to_have_attribute("aria-busy", "true", timeout=60_000)
    return view


def assert_no_markup_got_in(page):
    assert page.locator("main :is(img, script)").count() == 0
    assert page.title() != "run"


def test_examples_get_their_verdicts(page, address):
    view = visit(page, address, "message")
    for example, verdict in (("A colleague", "Ham"), ("A prize", "Spam"), ("With headers", "Spam")):
        view.get_by_text(example).click()
        expect(settled(view).locator(".answer")).to_have_text(verdict)
    view.get_by_label("Message").fill("")
    expect(view.locator(".answer")).to_have_text("No verdict")


def test_words_are_marked_whole_and_not_by_colour_alone(page, address):
    view, text = visit(page, address, "message"), "😀😀😀 𝒳 click here 👩‍👩‍👧 thanks for the patch"
    view.get_by_label("Message").fill(text)
    assert settled(view).locator(".prose").text_content() == text
    assert set(view.locator(".prose mark").all_text_contents()) <= set(text.split())
    expect(view.locator("mark.for", has_text="click")).to_have_css("border-bottom-style", "solid")
    expect(view.locator("mark.against", has_text="patch")).to_have_css(
        "border-bottom-style", "dotted"
    )


def test_an_overtaken_answer_is_never_shown(page, address):
    view, held = visit(page, address, "message"), []
    before = view.locator(".prose").text_content()
    page.route("**/api/message", lambda route: held.append(route))

    def arrival(number):
        while len(held) <= number:
            page.wait_for_timeout(10)
        return held[number]

    for text in ("the first", "the second", "the last"):
        view.get_by_label("Message").fill(text)
    arrival(0).continue_()
    last = arrival(1)
    assert view.locator(".prose").text_content() == before
    last.continue_()
    expect(view.locator(".prose")).to_have_text("the last")
    assert [route.request.post_data for route in held] == ["the first", "the last"]


def test_a_dropped_or_opened_file_is_read_in_its_own_encoding(page, address, tmp_path):
    view = visit(page, address, "message")
    dragged = page.evaluate_handle(
        """bytes => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([new Uint8Array(bytes)], "lunch.eml"));
            return dragged;
        }""",
        list(LATIN_MAIL),
    )
    view.dispatch_event("drop", {"dataTransfer": dragged})
    expect(view.locator(".prose")).to_have_text(["Déjeuner", "Au café à midi"])

    (tmp_path / "bare.eml").write_bytes(b"Subject: =?utf-8?q?Th=C3=A9?=\n\nAt four")
    view.get_by_label("Open a file").set_input_files(tmp_path / "bare.eml")
    expect(view.locator(".prose")).to_have_text(["Thé", "At four"])


def test_too_much_text_is_refused_until_it_is_mended(page, address):
    view = visit(page, address, "language")
    view.get_by_label("Text").fill("x" + " " * 300_000)
    expect(view.get_by_role("alert")).to_contain_text("too large")
    view.get_by_label("Text").fill("Où est la gare, s'il vous plaît ?")
    expect(view.locator(".answer")).to_have_text("French")
    expect(view.locator(".problem")).to_be_empty()


def test_mixed_text_is_split_where_the_language_changes(page, address):
    view = visit(page, address, "language")
    runs = ["😀😀😀 The train leaves at nine, so do not be late. ", "Завтра будет хорошая погода."]
    view.get_by_label("Text").fill("".join(runs))
    assert settled(view).locator(".runs .prose").all_text_contents() == runs
    expect(view.locator(".runs b")).to_have_text(["English", "Russian"])


def test_words_are_observed_by_keyboard(page, address):
    view, model = visit(page, address, "words"), nbclass.load("spam")
    first = view.locator(".leaves b").first.text_content()

    def expect_posterior(**evidence):
        shown = settled(view).locator(".steps .total td").all_text_contents()
        assert list(map(float, shown)) == pytest.approx(
            list(model.query(**evidence).values()), abs=1e-4
        )

    expect_posterior(present=[first])
    view.get_by_role("radio", checked=True).first.focus()
    page.keyboard.press("ArrowRight")
    expect_posterior(absent=[first])
    page.keyboard.press("ArrowRight")
    expect_posterior()

    view.get_by_label("Another word").press_sequentially("Money\n")
    expect_posterior(present=["money"])
    view.get_by_label("Remove money").press("Enter")
    expect_posterior()

    suggested = model.suggest()[0].word
    expect(view.locator(".question")).to_contain_text(suggested)
    view.get_by_role("button", name="It does not").press("Enter")
    expect_posterior(absent=[suggested])
    expect(view.locator(".next :focus")).to_have_count(1)


def test_an_earthquake_explains_the_burglary_away(page, address):
    view = visit(page, address, "networks")
    burglary = view.locator(".node", has_text="Burglary")
    view.get_by_text("John and Mary both call").click()
    expect(burglary.locator("strong")).to_have_text("28.4%")  # as in Russell and Norvig
    view.get_by_role("radiogroup", name="Earthquake").get_by_text("yes").click()
    expect(burglary.locator("p")).to_have_text("0.3%▼ 28.1")
    expect(view.get_by_role("button", pressed=True)).to_contain_text("There was an earthquake")


def test_impossible_evidence_is_explained_and_can_be_taken_back(page, address):
    view = visit(page, address, "networks")
    view.locator(".which").get_by_text("Asia").click()
    view.get_by_text("It is tuberculosis").click()
    either = settled(view).get_by_role("radiogroup", name="Either disease")
    either.get_by_text("no").click()
    expect(view.get_by_role("alert")).to_contain_text(re.compile("impossible|zero|cannot"))
    either.get_by_text("?").click()
    expect(view.locator(".problem")).to_be_empty()


def test_hostile_text_stays_text(page, address):
    view = visit(page, address, "message")
    view.get_by_label("Message").fill(f"From: {HOSTILE}\nSubject: {HOSTILE}\n\nfree {HOSTILE}")
    expect(view.locator(".prose")).to_have_text([HOSTILE, f"free {HOSTILE}"])
    view = visit(page, address, "language")
    view.get_by_label("Text").fill(f"This is only text: {HOSTILE}")
    assert HOSTILE in "".join(settled(view).locator(".prose").all_text_contents())
    view = visit(page, address, "words")
    view.get_by_label("Another word").press_sequentially("<img/src=zzqx>\n")
    expect(view.get_by_role("alert")).to_contain_text("zzqx")
    assert_no_markup_got_in(page)


def test_a_model_of_ones_own_is_shown_with_its_labels_as_text(page, serve, tickets, tmp_path):
    texts, labels = tickets
    renamed = [HOSTILE if label == "billing" else label for label in labels]
    nbclass.train(texts, renamed).save(tmp_path / "<b>.nb")
    with serve("-m", tmp_path / "<b>.nb") as address:
        view = visit(page, address, "message")
        view.get_by_label("Message").fill("I was charged twice on my invoice, and want a refund")
        expect(view.locator(".answer")).to_have_text(HOSTILE)
        expect(visit(page, address, "words").locator(".root")).to_contain_text(HOSTILE)
        expect(page.locator("footer")).to_contain_text("<b>.nb")
        assert_no_markup_got_in(page)
    view = visit(page, address, "message")
    view.get_by_label("Message").fill("Is anyone there?")
    expect(view.get_by_role("alert")).to_contain_text("still running")


def test_every_view_fits_a_phone_and_is_reached_by_keyboard(page, address):
    page.set_viewport_size({"width": 320, "height": 640})
    visit(page, address, "message")
    for name in ("message", "words", "language", "networks"):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        settled(page.locator(f"[data-view={name}]"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
