import json
import os
import shlex
import subprocess
import sys
from importlib.util import find_spec

import pytest
from processes import RUNAWAY, RUNAWAY_TEXT, busy_descendant, eventually, is_gone

from tiny_context.host import all_tools


def test_the_first_reply_holds_the_answer(cli, planted):
    folder, questions = planted
    for question in questions:
        done = cli(*question.words, cwd=folder)
        assert not question.missing_from(done.stdout), done.stdout + done.stderr
        assert done.returncode == (question.tool == "validate_file")
        assert done.stderr == ""
        assert "\x1b" not in done.stdout


def test_json_prints_the_data(cli, write):
    data = json.loads(cli("read", write("a.txt", "één\ntwo\n"), "--lines", "1", "--json").stdout)
    assert (data["text"], data["next"]) == ("één\n", None)


def test_json_has_the_notes(cli, write):
    done = cli("table", write("a.csv", "item,n\na,2\nb,3\nTotal,5\n"), "SELECT sum(n) FROM t", "--json")
    assert json.loads(done.stdout)["rows"] == [[5]]
    assert [(note["code"], note["place"]) for note in json.loads(done.stdout)["notes"]] == [("totals", "line 4")]
    assert "Left out 1 totals row" in done.stderr


def test_a_dash_is_standard_input(cli):
    done = cli("table", "-", "SELECT sum(n) FROM t", "--json", input="name,n\na,2\nb,3\n")
    assert json.loads(done.stdout)["rows"] == [[5]]


def test_paths_that_the_shell_expanded_work(cli, write):
    files = [write("a.csv", "city,n\nOslo,2\n"), write("b c.csv", "city,n\nLima,3\n")]
    assert json.loads(cli("table", *files, "SELECT sum(n) FROM t", "--json").stdout)["rows"] == [[5]]
    assert [hit["path"] for hit in json.loads(cli("query", *files, "lima", "--json").stdout)["hits"]] == ["b c.csv"]
    assert "2 files" in cli("map", *files).stdout
    assert json.loads(cli("extract", *files, "-k", "numbers", "--json").stdout)["total"] == 2
    assert json.loads(cli("validate", *files, "--json").stdout)["valid"]


def test_options_may_come_anywhere_and_a_query_may_look_like_one(cli, write):
    write("a.md", "Use --force to push.\n")
    assert "Use --force" in cli("query", "-n", "1", "a.md", "-c", "0", "push").stdout
    assert "Use --force" in cli("query", "a.md", "--", "--force").stdout


def test_more_tables_are_joined_by_name(cli, write):
    write("orders.csv", "id,who\n1,7\n")
    write("people.csv", "who,name\n7,Ada\n")
    done = cli("table", "orders.csv", "SELECT name FROM t JOIN p USING (who)", "--table", "p=people.csv", "--json")
    assert json.loads(done.stdout)["rows"] == [["Ada"]]


def test_a_hint_is_a_command_that_gets_the_rest(cli, write):
    path = write("it's long.txt", "".join(f"line {n}\n" for n in range(1, 401)))
    first = cli("read", path, "--lines", "1-150", "--lines", "251-400", "-t", "1500").stdout
    hinted = shlex.split(next(line for line in first.splitlines() if "Next: " in line).partition("Next: ")[2])
    assert hinted[:3] == ["tiny-context", "read", path]
    both = first + cli(*hinted[1:]).stdout
    shown = sorted(int(line.split("\t")[0]) for line in both.splitlines() if "\t" in line)
    assert shown == [*range(1, 151), *range(251, 401)]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["mpa", "a.md"], "Did you mean map?"),
        (["map"], "PATH must be given"),
        (["map", "a.md", "--dept", "2"], "Did you mean --depth?"),
        (["map", "a.md", "-d", "two"], "depth must be a whole number"),
        (["map", "b.md"], "no such file"),
        (["query", "a.md", "two", "words"], "put it in quotes"),
        (["read", "."], "To list it: tiny-context map ."),
        (["diff", "a.md", "a.md", "a.md"], "it takes 2 paths"),
    ],
)
def test_an_error_goes_to_stderr_with_status_1(cli, write, words, said):
    write("a.md", "# A\n")
    done = cli(*words)
    assert (done.returncode, done.stdout) == (1, "")
    assert said in done.stderr


def test_help_covers_every_command_and_option(cli):
    overview, listed = cli("--help").stdout, cli("tools").stdout
    for tool in all_tools():
        assert f"  {tool.command} " in overview
        assert f"{tool.name}(" in listed
        own = cli(tool.command, "--help").stdout
        assert all(flag in own for each in tool.parameters if each.name != "locator" for flag in each.flags)


def test_the_cache_is_shown_and_cleared(cli, write, cache_dir):
    cli("map", write("a.md", "# A\n"))
    assert f"{cache_dir}: 1 entry" in cli("cache").stdout
    assert "Removed 1 entry" in cli("cache", "clear").stdout
    assert json.loads(cli("cache", "show", "--json").stdout)["entries"] == 0


@pytest.mark.skipif(os.name == "nt", reason="POSIX pipes")
def test_a_closed_pipe_ends_quietly(executable, write):
    reader, writer = os.pipe()
    os.close(reader)
    command = [executable("tiny-context"), "read", write("a.txt", "text\n")]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_appears_on_a_terminal_unless_refused(executable, write, no_color):
    screen, terminal = os.openpty()
    command = [executable("tiny-context"), "read", write("a.txt", "text \x1b[31m\n")]
    subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}, check=True)
    shown = os.read(screen, 9999)
    assert (b"\x1b[1m" in shown) == (not no_color)
    assert b"\x1b[31m" not in shown


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker in native code can't be told")
def test_a_killed_command_leaves_no_worker(executable, write):
    command = [executable("tiny-context"), "query", write("slow.txt", RUNAWAY_TEXT), "-r", RUNAWAY["query"]]
    with subprocess.Popen(command) as process:
        worker = busy_descendant(process.pid)
        process.kill()
    eventually(lambda: is_gone(worker), 5)


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("script", "said"),
    [
        ('"$0" read a.txt <&-', "some words"),
        ('"$0" read - <&-', "The file is empty"),
        ('"$0" read a.txt >&- && echo quietly', "quietly"),
        ('mkdir gone; cd gone; rmdir ../gone; "$0" read a.txt 2>&1', "working directory has been deleted"),
    ],
)
def test_closed_streams_and_a_deleted_working_directory(executable, write, script, said):
    write("a.txt", "some words\n")
    done = subprocess.run(["sh", "-c", script, executable("tiny-context")], capture_output=True, text=True)
    assert said in done.stdout
    assert done.stderr == ""


@pytest.fixture
def pictured(tmp_path):
    import pymupdf

    with pymupdf.open() as pdf:
        for grey in (50, 150):
            (picture := pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 8, 8))).clear_with(grey)
            pdf.new_page().insert_text(
                (72, 72), "The site, as it was found on the first day of the survey. " * 3, fontsize=5
            )
            pdf[-1].insert_image((200, 300, 400, 500), pixmap=picture)
        pdf.save(tmp_path / "a.pdf")

    def grey_of(name):
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
        image = pymupdf.Pixmap(tmp_path / name)
        return image.pixel(image.width // 2, image.height // 2)[0]

    return grey_of


def test_the_offered_command_writes_a_png_and_replaces_none(cli, pictured):
    offered = cli("read", "a.pdf", "--pages", "2").stdout.partition("To see it: ")[2].splitlines()[0]
    assert "written to image.png" in cli(*shlex.split(offered)[1:]).stdout
    assert "written to image-1.png" in cli("read", "a.pdf", "--pages", "1", "-o", "image.png").stdout
    assert (pictured("image.png"), pictured("image-1.png")) == (150, 50)


def test_several_images_are_numbered_and_need_a_name(cli, pictured):
    data = json.loads(cli("read", "a.pdf", "--image", "--out", "p.png", "--json").stdout)
    assert [(each["out"], pictured(each["out"])) for each in data["images"]] == [("p-1.png", 50), ("p-2.png", 150)]
    for words in ([], ["--out", "p.txt"]):
        done = cli("read", "a.pdf", "--image", *words)
        assert done.returncode == 1
        assert "--out" in done.stderr


@pytest.mark.skipif(bool(find_spec("rapidocr")), reason="OCR looks at the pictures")
def test_only_a_call_for_an_image_imports_the_imaging_library(cli, pictured):
    def imports_it(*words):
        return " PIL" in cli(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    assert not any(imports_it(*words) for words in (["read", "a.pdf"], ["map", "a.pdf"], ["query", "a.pdf", "site"]))
    assert imports_it("read", "a.pdf", "--out", "p.png")
