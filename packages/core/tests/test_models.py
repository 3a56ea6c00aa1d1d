"""Search with the real English model, and the command that installs it."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlretrieve

import pytest

from tiny_context import query_file
from tiny_context.host import CallContext, install_model, tool_named
from tiny_context.semantic.catalogue import ENGLISH_MODEL

pytestmark = pytest.mark.semantic

FACTS = [
    "The company sells garden furniture in eleven countries.",
    "At the year's end we had 412 employees.",
    "A supplier has filed a lawsuit over unpaid invoices.",
    "Many people visit the showroom to see the chairs.",
    "Prices of timber rose for a second year.",
    "The firm moved its head office to Leeds.",
]
QUESTION = "Is the firm being sued?"


def sections(bodies):
    return "".join(f"## Part {number}\n\n{body}\n\n" for number, body in enumerate(bodies))


def models(*words, **settings):
    program = shutil.which("tiny-context", path=os.path.dirname(sys.executable))
    return subprocess.run([program, "models", *words], capture_output=True, text=True, env=os.environ | settings)


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The model's files, laid out as on the hub."""
    folder = tmp_path_factory.mktemp("hub")
    for network in ENGLISH_MODEL.networks.values():
        for file in network.files:
            address = f"{network.repository}/resolve/{network.revision}/{file.name}"
            (folder / address).parent.mkdir(parents=True, exist_ok=True)
            urlretrieve(f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co')}/{address}", folder / address)
    return folder


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    done = models("install", TINY_CONTEXT_MODELS_DIR=str(folder))
    assert (done.returncode, done.stdout) == (0, "Installed english. Searches now use it.\n"), done.stderr
    return folder


@pytest.fixture
def model(installed, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MODELS_DIR", str(installed))


@pytest.fixture
def hub(published, tmp_path, monkeypatch):
    """Serves the files. `hub.fault` may change the first answer for the weights."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            body = (published / self.path[1:]).read_bytes()[start:]
            server.starts.append(start)
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.path.endswith("safetensors"):
                body, server.fault = server.fault(body), bytes
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.starts, server.fault = [], bytes
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TINY_CONTEXT_MODELS_DIR", str(tmp_path / "models"))
        yield server
        server.shutdown()


def is_installed():
    return json.loads(models("list", "--json").stdout)[0]["installed"]


def test_an_interrupted_install_goes_on_from_where_it_stopped(hub):
    hub.fault = lambda body: body[:5_000_000]
    stopped = models("install")
    assert stopped.returncode == 1
    assert "Run the command again" in stopped.stderr
    assert not is_installed()
    shown = []
    install_model("english", context=CallContext(progress=lambda done, total, _: shown.append((done, total))))
    assert 5_000_000 in hub.starts
    assert shown[0][0] > 5_000_000
    assert is_installed()


def test_a_changed_file_is_discarded(hub):
    hub.fault = lambda body: body[:-1] + bytes([body[-1] ^ 1])
    assert "SHA-256" in models("install").stderr
    assert not is_installed()
    assert models("install").returncode == 0


def test_a_model_installs_from_a_folder_and_is_removed(hub, published, tmp_path):
    assert "has no config.json" in models("install", "--from", str(tmp_path)).stderr
    assert models("install", "english", "--from", str(published)).returncode == 0
    assert (is_installed(), hub.starts) == (True, [])
    assert models("remove").stdout == "Removed english.\n"
    assert list((tmp_path / "models").iterdir()) == []


def test_the_converted_reranker_gives_the_published_scores(installed):
    from tiny_context.semantic.networks import networks_in

    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = networks_in(next(installed.iterdir())).relevance("How many people live in Berlin?", texts)
    assert scores == pytest.approx([8.61, -4.32], abs=0.4)


@pytest.mark.parametrize(("question", "answer"), [(QUESTION, "lawsuit"), ("How large is the workforce?", "412")])
def test_an_answer_is_found_without_its_words(model, write, question, answer):
    reply = query_file(path=write("a.md", sections(FACTS)), query=question)
    assert any(answer in hit["text"] for hit in reply.data["hits"][:2])
    assert "Ranked by meaning too (english model)." in reply.text


def without_model(**arguments):
    return tool_named("query_file").run(arguments, CallContext(ranks_by_meaning=False)).data["hits"]


@pytest.mark.parametrize(
    "query",
    [
        "INV-20431",
        "parse_invoice",
        '"unpaid bills"',
        "unpaid bills",
        "bills",
        'who has "unpaid bills" to settle',
        "does parse_invoice sue",
    ],
)
def test_exact_matches_keep_their_places(model, write, query):
    path = write("a.md", sections([*FACTS, "A play called Unpaid Bills.", "Invoice INV-20431.", "See parse_invoice."]))
    assert (
        query_file(path=path, query=query).data["hits"][0]["match"] == without_model(path=path, query=query)[0]["match"]
    )
    assert (
        query_file(path=path, query=query).data["hits"][0]["locator"]
        == without_model(path=path, query=query)[0]["locator"]
    )


def test_an_identifier_that_is_absent_has_no_hits(model, write):
    assert query_file(path=write("a.md", sections(FACTS)), query="load_customers").data["hits"] == []


@pytest.mark.parametrize(
    ("bodies", "query"),
    [
        (
            ["Die Frist ist drei Monate, und die Miete ist hoch.", "Der Garten ist mit der Miete bezahlt."],
            "Miete Frist",
        ),
        (["公司有四百名员工。", "公司在北京。"], "公司有多少员工"),
        (["Perusahaan memiliki empat ratus karyawan.", "Perusahaan berada di Jakarta."], "berapa karyawan perusahaan"),
    ],
)
def test_the_english_model_leaves_other_languages_alone(model, write, bodies, query):
    write("docs/other.md", sections(bodies))
    write("docs/english.md", sections(FACTS))
    reply = query_file(path="docs", query=query)
    assert reply.data["hits"] == without_model(path="docs", query=query)
    assert "meaning" not in reply.text


def test_the_reply_is_the_same_whatever_is_in_the_cache(model, write, cache_dir, monkeypatch):
    path = write("a.md", sections(FACTS))
    replies = [query_file(path=path, query=QUESTION).data for _ in range(2)]
    (vectors,) = cache_dir.glob("entries/*.vectors")
    vectors.write_bytes(vectors.read_bytes()[::-1])
    replies.append(query_file(path=path, query=QUESTION).data)
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    assert replies == [query_file(path=path, query=QUESTION).data] * 3


def test_a_big_folder_is_answered_at_once_and_read_in_the_background(model, write, cache_dir):
    for number in range(6):
        write(f"docs/{number}.md", sections(f"The shelf {number}-{row} holds a box of nails." for row in range(100)))
    write("docs/report.md", sections(FACTS))
    first = query_file(path="docs", query="Has anybody taken us to court about nails?")
    assert "in the background" in first.text
    assert first.data["hits"]
    deadline = time.monotonic() + 120
    while (cache_dir / "entries/building").exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(list(cache_dir.glob("entries/*.vectors"))) == 3
    later = query_file(path="docs", query="Has anybody taken us to court?")
    assert "background" not in later.text
    assert "lawsuit" in later.data["hits"][0]["text"]


def test_a_damaged_model_costs_only_its_help(installed, write, tmp_path, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MODELS_DIR", str(shutil.copytree(installed, tmp_path / "models")))
    next(tmp_path.glob("models/*/reranker.onnx")).write_bytes(b"no")
    reply = query_file(path=write("a.md", sections(FACTS)), query="Where did the firm move?")
    assert "Leeds" in reply.data["hits"][0]["text"]
    assert "models install english" in reply.text


def test_a_search_sends_and_queues_nothing(model, write, tmp_path):
    script = (
        "import psutil, time, tiny_context\n"
        f"assert 'meaning' in tiny_context.query_file(path='a.md', query={QUESTION!r}).text\n"
        "time.sleep(1)\n"
        "assert not psutil.Process().net_connections()"
    )
    write("a.md", sections(FACTS))
    (home := tmp_path / "home").mkdir()
    settings = {name: value for name, value in os.environ.items() if name.startswith("TINY_")}
    subprocess.run([sys.executable, "-c", script], env=settings | {"HOME": str(home), "TMPDIR": str(home)}, check=True)
    assert list(home.rglob("*")) == []


def test_the_prompt_hook_loads_no_model(model, write, executable):
    write("report.md", sections(FACTS * 200))
    event = {
        "hook_event_name": "UserPromptSubmit",
        "cwd": str(Path.cwd()),
        "prompt": "In report.md, where did the firm move?",
    }
    done = subprocess.run(
        [executable("tiny-context-prompt-hook")],
        input=json.dumps(event),
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
    )
    assert "Leeds" in done.stdout
    assert "meaning" not in done.stdout
    assert "onnxruntime" not in done.stderr
