import json

import pytest

import tiny_context
from tiny_context import ToolError, call
from tiny_context.host import all_tools


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("filemap", {}, "Did you mean file_map"),
        ("file_map", {}, "path is missing. file_map takes: path, depth"),
        ("file_map", {"path": "a.md", "dept": 1}, "Unknown argument 'dept'. Did you mean depth"),
        ("read_section", {"path": "a.md", "heading": "x"}, r"Did you mean locator: \{heading"),
        ("file_map", {"path": "a.md", "depth": "deep"}, "depth must be a whole number, not 'deep'"),
        ("file_map", {"path": "a.md", "depth": True}, "depth must be a whole number"),
        ("file_map", {"path": "a.md", "depth": -1}, "depth must be at least 1"),
        ("file_map", {"path": {"a": 1}}, "path must be a string"),
        ("file_map", {"path": ""}, "names no file"),
        ("extract", {"path": "a.md", "kind": "email"}, "Did you mean emails"),
        ("file_map", ["a.md"], "must be an object"),
    ],
)
def test_a_wrong_argument_gets_the_next_step(write, tool, arguments, said):
    write("a.md", "# A\n")
    with pytest.raises(ToolError, match=said):
        call(tool, arguments)


def test_a_count_above_its_maximum_is_clamped_with_a_note(write):
    assert "depth is at most 8, so that was used" in call("file_map", {"path": write("a.md", "# A"), "depth": 99}).text


def test_values_whose_meaning_is_plain_are_accepted(write, tmp_path):
    write("a.md", "one\ntwo\n")
    arguments = {"path": tmp_path / "a.md", "locator": json.dumps({"lines": 2}), "max_tokens": "500"}
    assert call("read_section", arguments).data["text"] == "two\n"
    assert call("read_section", {"path": "a.md", "locator": None}).data["text"] == "one\ntwo\n"


def test_every_tool_is_a_function_with_the_declared_arguments():
    import inspect

    for tool in all_tools():
        assert tool.name in tiny_context.__all__
        assert list(inspect.signature(getattr(tiny_context, tool.name)).parameters) == [
            *tool.input_schema["properties"]
        ]


def test_debug_logs_each_call_to_stderr(write, monkeypatch, capsys):
    monkeypatch.setenv("TINY_TOOLS_DEBUG", "1")
    call("file_map", {"path": write("a.md", "# A\n")})
    captured = capsys.readouterr()
    assert captured.out == ""
    assert captured.err.startswith("[tiny-context] file_map {'path': 'a.md'}: Returned")
