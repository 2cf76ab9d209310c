import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import bncore
from bncore import Network, NetworkError, Node

FILES = {
    "bif": """network n { property "a {b}"; }
variable A { type discrete [ 2 ] { a/0, a1 }; } // one
variable B { type discrete [ 2 ] { b0, b1 }; property at = (1, 2); }
probability ( A ) { table 0.25, 0.75; } /* two */
probability ( B | A ) {
  (a1) 0.1, 0.9;
  (a/0) 0.6, 0.4;
}
""",
    "net": """net { }
node A { states = ("a/0" "a1"); label = "100% {sure}"; } % one
node B { states = ("b0" "b1"); }
potential (A) { data = (0.25 0.75); }
potential (B | A) { data = ((0.6 0.4) (0.1 0.9)); }
""",
    "xml": """<BIF><NETWORK>
<VARIABLE><NAME>A</NAME><OUTCOME>a/0</OUTCOME><OUTCOME>a1</OUTCOME></VARIABLE>
<VARIABLE><NAME>B</NAME><OUTCOME>b0</OUTCOME><OUTCOME>b1</OUTCOME></VARIABLE>
<DEFINITION><FOR>A</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
<DEFINITION><FOR>B</FOR><GIVEN>A</GIVEN><TABLE>0.6 0.4 0.1 0.9</TABLE></DEFINITION>
</NETWORK></BIF>
""",
    "uai": "BAYES\n2\n2 2\n2\n1 0\n2 0 1\n2 0.25 0.75\n4 0.6 0.4 0.1 0.9\n",
}
AWKWARD = Network(
    [
        Node("<label>", ["a b", "a_b", "<5", "", "0.5", "7"], [1e-30, 0.1, 0.2, 0.3, 0.3, 0.1]),
        Node("table", ['"é"', "1e5"], [[1 / 3, 2 / 3]] * 5 + [[0, 1]], ["<label>"]),
    ]
)


def read(folder, suffix, content):
    path = folder / f"network.{suffix}"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return bncore.read(path)


@pytest.mark.parametrize("suffix", FILES)
@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda t: gzip.compress(t.encode())],
)
def test_each_format_however_it_was_saved(tmp_path, suffix, saved):
    net = read(tmp_path, suffix, saved(FILES[suffix]))
    assert [node.table.tolist() for node in net.nodes] == [[0.25, 0.75], [[0.6, 0.4], [0.1, 0.9]]]


@pytest.mark.parametrize(
    ("suffix", "good", "bad", "message"),
    [
        ("bif", "0.6,", "0.7,", "line 7: .* sum to 1.1"),
        ("bif", "0.6,", "six,", "line 7: .*'six'"),
        ("bif", "0.6,", "", "line 7: Expected 2 numbers"),
        ("bif", "(a1)", "(a2)", "line 6: There is no state 'a2'"),
        ("bif", "(a/0)", "(a1)", "line 7: .* twice"),
        ("bif", "(a1) 0.1, 0.9;", "", r"line 5: .* lacks the row \(a1\)"),
        ("bif", "0.9;", "0.9", "line 6: Expected a row"),
        ("bif", "B | A", "B | Z", "line 5: There is no variable 'Z'"),
        ("bif", "b0, b1", "b0", "line 3: 'B' should have 2"),
        ("bif", "probability ( A ) { table 0.25, 0.75; }", "", "line 2: .* no table"),
        ("bif", "A ) { table 0.25, 0.75", "A | B ) { default 0.25, 0.75", "line 4: .* cycle"),
        ("net", "0.6 ", "", "line 5: Expected 4 numbers"),
        ("net", "node B", "continuous node B", "line 3: Expected"),
        ("xml", "0.6", "-1", "line 5: .* negative"),
        ("xml", "</FOR><GIVEN>", "<GIVEN>", "line 5: The XML is broken"),
        ("xml", "<BIF>", '<!DOCTYPE BIF [<!ENTITY a "b">]><BIF>', "line 1: XML entities"),
        ("uai", "BAYES", "MARKOV", "line 1: .* Markov"),
        ("uai", "2 0 1", "2 0 5", "line 6: There is no variable '5'"),
    ],
)
def test_a_broken_file_is_named_with_its_line(tmp_path, suffix, good, bad, message):
    with pytest.raises(NetworkError, match=f"network.{suffix}, {message}"):
        read(tmp_path, suffix, FILES[suffix].replace(good, bad))


@pytest.mark.parametrize("suffix", FILES)
def test_a_file_cut_anywhere_is_refused_or_consistent(tmp_path, suffix):
    text = FILES[suffix].rstrip()
    for end in range(len(text)):
        try:
            net = read(tmp_path, suffix, text[:end])
        except NetworkError:
            continue
        pytest.fail(f"{text[:end]!r} was read as {net}")
    with pytest.raises(NetworkError, match="gzip"):
        read(tmp_path, suffix, gzip.compress(text.encode())[:-9])


def test_files_that_other_tools_wrote(data):
    def marginal(file, name):
        return bncore.read(data / "networks" / file).query(name).values

    assert marginal("formats/bnt_sprinkler.bif", "WetGrass")[1] == approx(0.6471)
    assert marginal("formats/dog.bifxml", "dog-out")[0] == approx(0.39583)
    assert marginal("formats/hugin_test1.net", "C1") == approx([6 / 14, 8 / 14])
    assert marginal("formats/ChestClinic.uai", "7") == approx(marginal("asia.bif.gz", "dysp"))
    assert marginal("formats/cancer.uai", "4")[0] == approx(0.616)
    assert marginal("formats/alarm.net", "BP") == approx(marginal("alarm.bif.gz", "BP"))
    assert marginal("formats/alarm.bifxml", "CVP") == approx(marginal("alarm.bif.gz", "CVP"))


@given(st.integers(0, 10**9))
def test_writing_keeps_every_digit(random_case, tmp_path, seed):
    net = random_case(seed).net
    bncore.write(net, tmp_path / "n.bif.gz")
    for ours, again in zip(net.nodes, bncore.read(tmp_path / "n.bif.gz").nodes, strict=True):
        assert ours.parents == again.parents
        assert np.array_equal(ours.table, again.table)


def test_awkward_names_come_back(tmp_path):
    bncore.write(AWKWARD, tmp_path / "n.bif")
    assert bncore.read(tmp_path / "n.bif") == AWKWARD


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pyagrum_reads_what_is_written(tmp_path):
    import pyagrum

    for net in AWKWARD, bncore.examples.asia():
        bncore.write(net, tmp_path / "n.bif")
        engine = pyagrum.LazyPropagation(pyagrum.loadBN(str(tmp_path / "n.bif")))
        for number, name in enumerate(net):
            assert engine.posterior(number).tolist() == approx(net.query(name).values, abs=1e-6)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("suffix", ["bif", "bifxml", "net", "uai"])
def test_what_pyagrum_writes_is_read(tmp_path, suffix):
    import pyagrum

    pyagrum.initRandom(1)
    theirs = pyagrum.fastBN("a[3]->b[2]<-c[4];b->d[3];a->d;c->d")
    pyagrum.saveBN(theirs, str(tmp_path / f"n.{suffix}"))
    net, engine = bncore.read(tmp_path / f"n.{suffix}"), pyagrum.LazyPropagation(theirs)
    for number, name in enumerate(net):
        ours = net.query(name).values
        assert ours == approx(
            engine.posterior(number if suffix == "uai" else name).tolist(), abs=1e-5
        )
