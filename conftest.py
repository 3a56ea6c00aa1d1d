import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache_dir(tmp_path_factory, monkeypatch):
    """Every test starts with an empty cache of its own and no model, and never touches the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("TINY_CONTEXT_CACHE_DIR", str(folder))
    monkeypatch.setenv("TINY_CONTEXT_MODELS_DIR", str(folder.with_name("no-models")))
    monkeypatch.delenv("TINY_CONTEXT_NO_CACHE", raising=False)
    return folder


@pytest.fixture(autouse=True)
def _without_ocr(request, monkeypatch):
    """Only the tests marked `ocr` see that extra, whether or not it is installed."""
    if not request.node.get_closest_marker("ocr"):
        monkeypatch.setitem(sys.modules, "rapidocr", None)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """`write("a/b.txt", text_or_bytes)` makes a file in the test's working directory, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write_file


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """(folder, questions): full-size files with planted answers. Tests must not change them."""
    from tiny_context_fixtures.questions import planted_questions

    folder = tmp_path_factory.mktemp("planted")
    return folder, planted_questions(folder)


@pytest.fixture(scope="session")
def executable():
    """The path of one of the project's installed programs."""
    return lambda name: shutil.which(name, path=os.path.dirname(sys.executable))


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time of packing, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None
