"""The README's table lists every library that is under copyleft terms, or carries code that is, on any system."""

import re
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

pytestmark = pytest.mark.dependencies

REPOSITORY = Path(__file__).parent.parent
PLATFORMS = ("x86_64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-pc-windows-msvc")
PERMISSIVE = re.compile(
    r"(?i)(MIT(-0|-CMU)?|0?BSD(-[23]-Clause)?|Apache([ -]2\.0| Software)?|PSF(-2\.0)?|Python Software Foundation"
    r"|CNRI-Python|Zlib|CC0-1\.0|ISC)( License)?"
)
COPYLEFT = re.compile(r"(?i)\b[AL]?GPL|\bMPL\b|(General|Mozilla|Eclipse) Public")
ONLY_MENTION_IT = {
    "backports-zstd": "the history in Python's licence",
    "typing-extensions": "the history in Python's licence",
    "duckdb": "Spark's notices, for parts that DuckDB leaves out",
    "pillow": "FreeType's other licence, and XZ's scripts, which are left out",
}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory, executable, unpinned):
    """(name, distribution) for all that an install with every extra brings, on each system."""
    found = []
    for platform in PLATFORMS:
        folder = tmp_path_factory.mktemp(platform)
        target = ["--python", sys.executable, "--python-version", "3.11", "--python-platform", platform]
        install = [executable("uv"), "pip", "install", "--quiet", *target, "--target", folder]
        subprocess.run([*install, "-r", "pyproject.toml", "--all-extras"], cwd=REPOSITORY, env=unpinned, check=True)
        found += [(canonicalize_name(each.name), each) for each in distributions(path=[str(folder)])]
    return found


@pytest.fixture(scope="module")
def listed():
    """The README's terms for each library that it names."""
    section = (REPOSITORY / "README.md").read_text("utf-8").partition("\n## Licence\n")[2]
    terms = {}
    for licence, names in re.findall(r"(?m)^\| (\w+) \| (.*)", section):
        for name in re.findall(r"`([\w-]+)`", names):
            terms.setdefault(name, set()).add(licence)
    return terms


def declared_licences(library):
    metadata = library.metadata
    classifiers = [each.split(" :: ")[-1] for each in metadata.get_all("Classifier", []) if each.startswith("License")]
    classifiers = [each for each in classifiers if each != "OSI Approved"]
    if "License-Expression" not in metadata and classifiers:
        return classifiers
    return re.split(r" AND | OR |, ", metadata.get("License-Expression") or metadata.get("License") or "undeclared")


def carries_copyleft(library):
    notices = (file for file in library.files if re.search(r"(?i)licen[sc]e|copying|notice", file.name))
    return any(COPYLEFT.search(file.locate().read_text("latin-1")) for file in notices if file.suffix != ".py")


def test_a_library_is_permissive_or_listed_under_its_licence(libraries, listed):
    for name, library in libraries:
        for licence in declared_licences(library):
            spelt = re.findall(r"\b[AL]?GPL|\bMPL", licence.replace("AFFERO GPL", "AGPL"))
            assert PERMISSIVE.fullmatch(licence) or (spelt and set(spelt) <= listed.get(name, set())), (name, licence)


def test_the_table_names_just_the_libraries_whose_notices_hold_copyleft_terms(libraries, listed):
    assert {name for name, library in libraries if carries_copyleft(library)} - set(ONLY_MENTION_IT) == set(listed)


def test_ffmpeg_is_listed_under_the_terms_that_it_was_built_with(libraries, listed):
    """OpenCV's notices say LGPL for every system, whatever codecs a wheel was built with."""
    builds = {
        (name, terms.decode())
        for name, library in libraries
        for file in library.files
        if "avcodec" in file.name
        for terms in re.findall(rb"libavcodec license: (\w+)", file.locate().read_bytes())
    }
    assert builds
    assert not [(name, terms) for name, terms in builds if terms not in listed[name]]
