"""Jupyter notebooks."""

import json
import re

import pytest

from tiny_context import ToolError, diff_files, extract, file_map, query_file, read_section, validate_file

PICTURE = "QUJD" * 100


def markdown(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text.splitlines(keepends=True)}


def code(text, *outputs, run=1):
    return {"cell_type": "code", "metadata": {}, "execution_count": run, "source": text, "outputs": list(outputs)}


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text.splitlines(keepends=True)}


def displayed(forms):
    return {"output_type": "display_data", "metadata": {}, "data": forms}


def failure(run):
    traceback = [f"Cell \x1b[0;32mIn[{run}], line 1\x1b[0m", "\x1b[0;31mKeyError\x1b[0m: 'age'"]
    return {"output_type": "error", "ename": "KeyError", "evalue": "'age'", "traceback": traceback}


@pytest.fixture
def saved(write):
    def save(*cells, name="study.ipynb"):
        metadata = {"language_info": {"name": "python"}}
        return write(name, json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}, indent=1))

    return save


def text_of(path, **locator):
    return read_section(path=path, locator=locator or None, max_tokens=8000).data["text"]


def test_cells_lie_under_the_headings_of_markdown_cells_only(saved):
    path = saved(
        markdown("# Churn\n```\n# no heading"),
        code("# a comment\nload()", printed("# nor this\n")),
        markdown("Intro.\n\n## Model"),
        code("fit()", printed("accuracy "), printed("0.913\n")),
    )
    assert [(each["title"], each["level"]) for each in file_map(path=path).data["outline"]] == [
        ("Churn", 1),
        ("Model", 2),
    ]
    assert text_of(path, heading="Model") == "## Model\n\n```python\nfit()\n```\n[output]\naccuracy 0.913\n\n"
    assert "load()" in text_of(path, paras="2")


def test_a_long_output_is_cut_short_and_the_rest_is_read_and_searched(saved):
    logs = ["".join(f"run {run} epoch {at} loss 0.{at:03}\n" for at in range(200)) for run in range(12)]
    logs[0] = logs[0].replace("epoch 99 ", "epoch 99 diverged ")
    path = saved(markdown("# Training"), *(code("fit()", printed(log)) for log in logs))
    shown = text_of(path, paras="2")
    assert "epoch 0 " in shown
    assert "epoch 199 " in shown
    assert "diverged" not in shown
    assert logs[0] in text_of(path, heading=re.search(r'heading "(.+)"', shown)[1])
    hit = query_file(path=path, query="diverged").data["hits"][0]
    assert "Training" in hit["heading"]
    assert "diverged" in text_of(path, **hit["locator"])


def test_a_cut_within_a_long_line_splits_no_number(saved):
    shown = text_of(saved(code("values", printed("x " + " ".join(map(str, range(100_000, 102_000)))))), paras="1")
    numbers = re.findall(r"\d+", re.sub(r"\[….*\]", "", shown))
    assert 50 < len(numbers) < 500
    assert {len(each) for each in numbers} == {6}


def test_errors_are_kept_and_terminal_codes_are_not(saved):
    path = saved(code("rows['age']", printed("10%\r50%\r100%\r\n", "stderr"), failure(7)))
    assert text_of(path).endswith("[stderr]\n100%\n[error] KeyError: 'age'\nCell In, line 1\nKeyError: 'age'\n\n")
    assert "error: paras 1" in file_map(path=path).text


def test_images_are_only_marked(saved):
    figure = displayed({"image/png": PICTURE, "text/plain": "<Figure size 640x480 with 1 Axes>"})
    text = text_of(saved(markdown(f"![logo](data:image/png;base64,{PICTURE})"), code("plot()", figure)))
    assert "QUJD" not in text
    assert text.endswith("```\n[image]\n\n")


@pytest.mark.parametrize(
    ("forms", "expected"),
    [
        ({"text/html": "<p>Total <b>é42</b></p>", "text/plain": "<IPython.core.display.HTML object>"}, "Total é42"),
        ({"application/json": {"total": 42}}, '{"total": 42}'),
        ({"application/vnd.plotly.v1+json": {"data": []}}, "[output not shown: application/vnd.plotly.v1+json]"),
    ],
)
def test_an_output_with_no_plain_text(saved, forms, expected):
    assert expected in text_of(saved(code("show()", displayed(forms))))


def test_a_notebook_of_version_3(write):
    output = {"output_type": "pyout", "text": ["42"], "prompt_number": 1}
    cells = [
        {"cell_type": "heading", "level": 2, "source": ["Sum"]},
        {"cell_type": "code", "input": ["6 * 7"], "outputs": [output]},
    ]
    path = write("old.ipynb", json.dumps({"worksheets": [{"cells": cells}], "nbformat": 3}))
    assert text_of(path, heading="Sum") == "## Sum\n\n```\n6 * 7\n```\n[output]\n42\n\n"


def test_running_it_again_is_no_difference(saved):
    a, b = (saved(code("rows['age']", failure(run), run=run), name=f"{run}.ipynb") for run in (1, 28))
    assert diff_files(a=a, b=b).data["identical"]


@pytest.mark.parametrize(
    "changed",
    [
        code("if ok:\n    fit()\n    save()", displayed({"image/png": PICTURE})),
        code("if ok:\n    fit()\nsave()", displayed({"image/png": PICTURE[::-1]})),
    ],
    ids=["indentation", "image"],
)
def test_a_change_of_indentation_or_of_an_image_is_a_difference(saved, changed):
    old = saved(code("if ok:\n    fit()\nsave()", displayed({"image/png": PICTURE})), name="old.ipynb")
    assert not diff_files(a=old, b=saved(changed)).data["identical"]


def test_its_json_is_still_queried_validated_and_read_by_line(saved):
    path = saved(code("fit()", run=31))
    match = extract(path=path, jq=".cells[0].execution_count").data["matches"][0]
    assert '"execution_count": 31' in text_of(path, **match["locator"])
    assert validate_file(path=path).data["valid"]


@pytest.mark.parametrize(("content", "reason"), [('{"cells": [{', "not valid JSON at line 1"), ("[1]", "no notebook")])
def test_a_broken_notebook_says_why(write, content, reason):
    with pytest.raises(ToolError, match=reason):
        read_section(path=write("broken.ipynb", content))
