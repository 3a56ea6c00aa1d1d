"""Where docs/install.md says so, a plain install of today's releases takes wheels alone. Elsewhere it can't."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

REPOSITORY = Path(__file__).parent.parent
MANUAL = (REPOSITORY / "docs/install.md").read_text("utf-8")
PLATFORMS = {
    "Linux with glibc 2.28+, x86-64": "x86_64-manylinux_2_28",
    "Linux with glibc 2.28+, ARM": "aarch64-manylinux_2_28",
    "macOS 14+, Apple silicon": "aarch64-apple-darwin",
    "macOS 13, Apple silicon": "aarch64-apple-darwin",
    "macOS 13+, Intel": "x86_64-apple-darwin",
    "Windows, x86-64": "x86_64-pc-windows-msvc",
    "Windows, ARM": "aarch64-pc-windows-msvc",
}


def pythons_in(cell):
    ends = [int(minor) for minor in re.findall(r"3\.(\d+)", cell)]
    return [f"3.{minor}" for minor in range(ends[0], ends[-1] + 1)] if ends else []


def read_table():
    header, _, *rows = (
        line.strip("| ").split(" | ") for line in re.search(r"(\| System .*\n(\|.*\n)+)", MANUAL)[0].splitlines()
    )
    extras = ["", *(name.strip("`") for name in header[2:])]
    return {
        (system, extra): pythons_in(cell) for system, *cells in rows for extra, cell in zip(extras, cells, strict=True)
    }


SUPPORTED = read_table()
PYTHONS = sorted({python for pythons in SUPPORTED.values() for python in pythons})


@pytest.mark.dependencies
@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize(("system", "extra"), SUPPORTED)
def test_a_cell_of_the_table_is_true(system, extra, python, executable, unpinned):
    def resolve(*options):
        target = [
            "--python-platform",
            PLATFORMS[system],
            "--python-version",
            python,
            *([f"--extra={extra}"] if extra else []),
        ]
        command = [
            executable("uv"),
            "pip",
            "compile",
            "pyproject.toml",
            "--no-header",
            "--no-annotate",
            "--python",
            sys.executable,
            *target,
            *options,
        ]
        environment = dict(unpinned)
        if macos := re.match(r"macOS (\d+)", system):
            environment["MACOSX_DEPLOYMENT_TARGET"] = f"{macos[1]}.0"
        return subprocess.run(command, cwd=REPOSITORY, env=environment, capture_output=True, text=True)

    if python in SUPPORTED[system, extra]:
        plain, wheels = resolve(), resolve("--only-binary", ":all:", "--offline")
        assert plain.returncode == wheels.returncode == 0, plain.stderr + wheels.stderr
        assert plain.stdout == wheels.stdout, "a plain install would compile a newer release"
    else:
        assert "No solution found" in resolve("--only-binary", ":all:").stderr, "this works now: correct the table"


def test_every_way_to_install_asks_for_the_tables_pythons():
    programs = [".", "packages/cli", "packages/hooks", "packages/lsp", "packages/mcp"]
    projects = [
        tomllib.loads((REPOSITORY / each / "pyproject.toml").read_text("utf-8"))["project"] for each in programs
    ]
    ranges = [
        *(project["requires-python"] for project in projects),
        re.search(r'requires-python = "(.*)"', (REPOSITORY / "plugin/server.py").read_text("utf-8"))[1],
        re.search(r'--python "(.*)"', MANUAL)[1],
    ]
    for each in ranges:
        assert list(SpecifierSet(each).filter(f"3.{minor}" for minor in range(30))) == PYTHONS
    assert {extra for _, extra in SUPPORTED} == {"", *projects[0]["optional-dependencies"]}
