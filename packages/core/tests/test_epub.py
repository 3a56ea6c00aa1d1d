import pytest
from samples.epub import book, chapter

from tiny_context import ToolError, diff_files, file_map, query_table, read_section


def text_of(path, **locator):
    return read_section(path=path, locator=locator or None).data["text"]


def outline(path):
    return [(each["title"], each["level"]) for each in file_map(path=path).data["outline"]]


def test_chapters_come_in_the_order_of_the_spine_and_stray_notes_last(write):
    table = "<table><tr><th>kind</th><th>n</th></tr><tr><td>walrus</td><td>4</td></tr></table>"
    files = {"notes.xhtml": "<p>A note.</p>", "a.xhtml": f"<h1>Two</h1>{table}", "z z.xhtml": "<h1>One</h1><p>Hi.</p>"}
    path = write("a.epub", book({name: chapter(body) for name, body in files.items()}, ["z z.xhtml", "a.xhtml"]))
    assert text_of(path) == "One\nHi.\nTwo\nkind | n\nwalrus | 4\nA note.\n"
    assert text_of(path, heading="One") == "One\nHi.\n"
    assert "paras 4-5" in query_table(path=path).text


@pytest.mark.parametrize(
    "contents",
    [
        {
            "nav.xhtml": chapter(
                '<nav role="doc-toc"><ol><li><a href="1.xhtml">Preface</a><ol><li><a href="1.xhtml#t">Thanks</a>'
                '</li></ol></li><li><a href="2.xhtml">Seals</a></li></ol></nav>'
            )
        },
        {
            "toc.ncx": '<ncx><navPoint><navLabel>Preface</navLabel><content src="1.xhtml"/><navPoint><navLabel>Thanks'
            '</navLabel><content src="1.xhtml#t"/></navPoint></navPoint><navPoint><navLabel>Seals</navLabel>'
            '<content src="2.xhtml"/></navPoint></ncx>'
        },
    ],
    ids=["EPUB 3", "EPUB 2"],
)
def test_the_table_of_contents_gives_the_headings_that_a_chapter_lacks(write, contents):
    files = {"1.xhtml": chapter('<p>Why.</p>\n<p id="t">To Ann.</p>'), "2.xhtml": chapter("<h2>Seals</h2><p>Grey.</p>")}
    path = write("a.epub", book(files | contents))
    assert [title for title, _ in outline(path)] == ["Preface", "Thanks", "Seals"]
    assert text_of(path, heading="Preface") == "Why.\nTo Ann.\n"
    assert text_of(path, heading="Thanks") == "To Ann.\n"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('<p>Pay 100<a epub:type="noteref" href="#n">1</a></p>', "Pay 100^1"),
        ('<p>Pay 100<span epub:type="pagebreak">12</span> now</p>', "Pay 100 now"),
        ('<aside hidden="" epub:type="footnote"><p>In euros.</p></aside>', "In euros."),
        ("<p><![CDATA[a < b && c]]></p>", "a < b && c"),
        ('<p>Pay <span class="old">90</span> 75</p>', "Pay [struck out: 90] 75"),
        ('<p><m:math alttext="No text"><m:msup><m:mn>2</m:mn><m:mn>3</m:mn></m:msup></m:math></p>', "2^3"),
        ("<epub:switch><epub:case><p>x</p></epub:case><epub:default><p>y</p></epub:default></epub:switch>", "y"),
    ],
)
def test_a_chapter_reads_as_it_is_shown(write, body, text):
    files = {"t/1.xhtml": chapter(body, '<link href="../a.css" rel="stylesheet"/>')}
    assert text_of(write("a.epub", book(files | {"a.css": ".old { text-decoration: line-through }"}))) == text + "\n"


def test_drm_is_locked_but_a_scrambled_font_is_not(write):
    def encrypting(part):
        listing = f'<encryption><EncryptedData><CipherReference URI="OPS/{part}"/></EncryptedData></encryption>'
        return book({"1.xhtml": chapter("<p>Hi.</p>")}, outside={"META-INF/encryption.xml": listing})

    assert text_of(write("font.epub", encrypting("a.otf"))) == "Hi.\n"
    for locked in encrypting("1.xhtml"), book({"1.xhtml": bytes(range(256))}, outside={"rights.xml": "<rights/>"}):
        with pytest.raises(ToolError, match="LOCKED: this book is protected by DRM"):
            text_of(write("in/a.epub", locked))


def test_what_is_missing_or_only_pictures_is_noted(write):
    reply = read_section(path=write("a.epub", book({"1.png": b"", "2.xhtml": None}, ["1.png", "2.xhtml"])))
    assert [note["code"] for note in reply.data["notes"]] == ["damaged", "no_text_layer"]
    with pytest.raises(ToolError, match="none of its chapters"):
        text_of(write("b.epub", book({"1.xhtml": None})))


def test_a_replaced_picture_is_a_difference(write):
    old, new = (write(f"{n}.epub", book({"1.xhtml": chapter('<p>A<img src="a.png"/></p>'), "a.png": n})) for n in "12")
    assert not diff_files(a=old, b=new).data["identical"]
