import json
import socket
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

import nbclass
from nbclass.commands import main
from nbclass.demo.app import LARGEST_MESSAGE, LARGEST_QUERY, LARGEST_TEXT


def ask(address, path, body=None, **headers):
    with closing(HTTPConnection(address.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def test_the_page_may_load_nothing_from_elsewhere(address):
    status, _, headers = ask(address, "/")
    assert status == 200
    assert "default-src 'self'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/", "/api/about"])
@pytest.mark.parametrize("host", ["other.example", "localhost.example", "127.0.0.1.example:80"])
def test_a_foreign_host_is_refused(address, path, host):
    assert ask(address, path, Host="localhost:8000")[0] == 200
    assert ask(address, path, Host=host)[0] == 400


@pytest.mark.parametrize("origin", ["http://other.example", "null", "http://127.0.0.1:1", ""])
def test_a_foreign_origin_is_refused(address, origin):
    assert ask(address, "/api/message", b"hello", Origin=address)[0] == 200
    assert ask(address, "/api/message", b"hello", Origin=origin)[0] == 403


@pytest.mark.parametrize(
    ("name", "largest"),
    [
        ("message", LARGEST_MESSAGE),
        ("mail", LARGEST_MESSAGE),
        ("language", LARGEST_TEXT),
        ("words", LARGEST_QUERY),
        ("networks/asia", LARGEST_QUERY),
    ],
)
def test_an_oversized_request_is_refused_before_it_is_read(address, name, largest):
    assert ask(address, f"/api/{name}", b"", **{"Content-Length": largest + 1})[0] == 413


def test_a_request_of_no_stated_length_is_bounded_too(address):
    assert ask(address, "/api/words", iter([b"[]", b" " * (LARGEST_QUERY - 2)]))[0] == 200
    assert ask(address, "/api/words", iter([b"[]", b" " * LARGEST_QUERY]))[0] == 413


def test_a_request_that_is_given_up_logs_nothing(serve):
    with serve() as address:
        with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
            connection.request("POST", "/api/message", b"half", {"Content-Length": 8})
        assert ask(address, "/api/message", b"whole")[0] == 200


@pytest.mark.parametrize("name", ["words", "networks/alarm"])
@pytest.mark.parametrize("body", [b"", b"\xff", b"{}", b"[1]", b'[["B", []]]', b'[["B", "so"]]'])
def test_malformed_evidence_is_refused(address, name, body):
    assert ask(address, f"/api/{name}", body)[0] == 400


def test_a_model_of_characters_stands_in_for_the_language_model(serve, tmp_path):
    texts = ["the colour of the harbour", "the color of the harbor"]
    nbclass.train(texts, ["British", "American"], features="chars").save(tmp_path / "spelling.nb")
    with serve("-m", tmp_path / "spelling.nb") as address:
        about = json.loads(ask(address, "/api/about")[1])
        best = json.loads(ask(address, "/api/language", b"colour")[1])["best"]
    assert (about["classifier"], about["identifier"]) == ("spam", "spelling.nb")
    assert [name for _, name, _ in best] == ["British", "American"]


def failure(capsys, *arguments):
    with pytest.raises(SystemExit, match="1"):
        main(["demo", *map(str, arguments)])
    return capsys.readouterr().err


def test_a_port_in_use_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another --port" in failure(capsys, "--port", taken.getsockname()[1])


def test_a_model_with_nothing_to_compare_is_explained(capsys, tmp_path):
    nbclass.Model.empty().save(tmp_path / "empty.nb")
    assert "too few labels" in failure(capsys, "-m", tmp_path / "empty.nb")


@pytest.mark.parametrize("module", ["starlette", "uvicorn"])
def test_a_missing_extra_gives_the_line_that_installs_it(capsys, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert 'pip install ".[demo]"' in failure(capsys)
