"""What ODT and RTF files from other programs do that a plain reading of their markup gets wrong."""

import pytest
from office_xml import lines, rows
from text_documents import odt, rtf


def test_a_star_among_formatting_words_hides_no_text(write):
    assert lines(write("a.rtf", rtf(r"{\b0\*\cs7\fs24 Shown}{\*\unknown Skipped}\par"))) == ["Shown"]


def test_a_nested_rtf_table_keeps_its_cells_and_its_place(write):
    def inner(*cells):
        text = "".join(rf"{cell}\nestcell " for cell in cells)
        return rf"\pard\intbl\itap2 {text}{{\*\nesttableprops\trowd\cellx10\cellx20\nestrow}}{{\nonesttables\par}}"

    body = rf"\trowd\cellx90\pard\intbl Fees\par {inner('Item', 'Fee')}{inner('Setup', '10')}"
    path = write("a.rtf", rtf(body + r"\pard\intbl Net\cell\row\pard End\par"))
    assert lines(path) == ["Fees", "Item | Fee", "Setup | 10", "Net", "End"]
    assert rows(path, sheet="2") == [["Item", "Fee"], ["Setup", 10]]


@pytest.mark.parametrize(("word", "code"), [("pc", "82"), ("pca", "82"), ("mac", "8e"), ("ansicpg1252", "e9")])
def test_an_rtf_file_is_decoded_as_it_says(write, word, code):
    assert lines(write("a.rtf", rtf(rf"\{word} caf\'{code}\par"))) == ["café"]


def test_a_skipped_list_level_counts_as_its_first_item(write):
    style = 'xmlns:style="urn:s" style:num-format="1" style:num-suffix="."'
    levels = "".join(
        f'<text:list-level-style-number text:level="{level}" text:display-levels="{level}" {style}/>' for level in "12"
    )
    item = "<text:list-item>{}</text:list-item>".format
    items = item(f"<text:list>{item('<text:p>Deep</text:p>')}</text:list>") + item("<text:p>Next</text:p>")
    styles = f'<text:list-style text:name="L">{levels}</text:list-style>'
    assert lines(write("a.odt", odt(f'<text:list text:style-name="L">{items}</text:list>', styles))) == [
        "1.1. Deep",
        "2. Next",
    ]
