"""read_section with `image`, and the replies that offer it. Each picture has a colour of its own, to be found again."""

import io
import json
import zipfile
from base64 import b64encode
from email.message import EmailMessage

import docx
import pptx
import pytest
from mail_files import mailbox
from pdf_files import CLAUSE, pdf_at, put, put_paragraph, put_table
from PIL import Image

from tiny_context import ToolError, call

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
ROWS = [["Item", "Now", "Then"], ["Tools", "510", "420"], ["Toys", "330", "710"], ["Tins", "20", "15"]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def encoded(picture, kind="PNG", **options):
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def png(colour, size=(300, 200)):
    return encoded(Image.new("RGB", size, colour))


def look(path, locator=None, **more):
    return call("read_section", {"path": path, "locator": locator, "image": True, **more})


def opened(image):
    return Image.open(io.BytesIO(image.data)).convert("RGB")


def colours(reply):
    """For each image, which of the three colours it has."""
    found = [{colour for _, colour in opened(each).getcolors(1 << 24)} for each in reply.images]
    return [[colour for colour in (RED, GREEN, BLUE) if colour in each] for each in found]


def followed(reply):
    """What the image call in a reply shows."""
    (offer,) = [each for each in reply.follow_ups if each.arguments.get("image")]
    return call(offer.tool, offer.arguments)


def paint(page, box, colour):
    page.draw_rect(box, color=None, fill=[each / 255 for each in colour])


def coloured_pages(*page_colours):
    with pdf_at("a.pdf") as pdf:
        for colour in page_colours:
            put_paragraph(page := pdf.new_page(), 72)
            paint(page, (100, 300, 200, 400), colour)
    return "a.pdf"


def test_pages_come_as_images_whose_cost_is_in_the_ledger():
    reply = look(coloured_pages(RED, GREEN, BLUE), {"pages": "2-3"})
    assert colours(reply) == [[GREEN], [BLUE]]
    assert [(each["locator"], each["width"], each["height"]) for each in reply.data["images"]] == [
        ({"pages": page}, *opened(image).size) for page, image in zip("23", reply.images, strict=True)
    ]
    returned = int(reply.text.splitlines()[-1].split()[1].strip("~").replace(",", ""))
    assert 0 < returned - sum(each.width * each.height / 750 for each in reply.images) < 150


def test_the_number_is_capped_and_following_on_shows_each_page_once():
    expected = [RED, GREEN, BLUE] * 4
    replies = [look(coloured_pages(*expected))]
    while replies[-1].data["next"]:
        replies.append(followed(replies[-1]))
    assert len(replies) > 1
    assert all(sum(image.tokens for image in reply.images) <= 8_000 for reply in replies)
    assert [colour for reply in replies for (colour,) in colours(reply)] == expected


def test_small_type_is_drawn_larger_and_a_poster_no_larger_than_a_model_takes():
    with pdf_at("a.pdf") as pdf:
        put(pdf.new_page(), 72, 72, CLAUSE[:60], size=12)
        put(pdf.new_page(), 72, 72, CLAUSE[:60], size=7)
        put(pdf.new_page(width=6000, height=4000), 72, 72, CLAUSE[:60])
    usual, small, poster = look("a.pdf").images
    assert small.width / 595 * 7 >= 13.9 and small.width > usual.width
    assert 1_500 < poster.width <= 2_000


def test_a_table_is_cropped_on_each_of_its_pages():
    with pdf_at("a.pdf") as pdf:
        put_paragraph(page := pdf.new_page(), 72)
        paint(page, (72, 150, 520, 250), RED)
        put(page, 72, 690, "Table 1: Sales")
        paint(page, (500, 740, 510, 750), GREEN)
        put_table(page, 700, ROWS, ruled=True)
        paint(page := pdf.new_page(), (500, 110, 510, 120), BLUE)
        put_table(page, 72, [ROWS[0], ["Tape", "1", "2"], ["Twine", "3", "4"], ["Tacks", "5", "6"]], ruled=True)
        paint(page, (72, 400, 520, 500), RED)
    assert colours(look("a.pdf", {"sheet": "Table 1"})) == [[GREEN], [BLUE]]
    assert colours(look("a.pdf", {"heading": "Table 1", "picture": 2})) == [[BLUE]]


def test_a_crop_takes_in_rows_of_figures_that_were_read_apart_from_the_table():
    with pdf_at("a.pdf") as pdf:
        end = put_table(page := pdf.new_page(), 100, ROWS, edges=(300, 380, 450, 520), ruled=True)
        put(page, 72, end + 55, "Less returns", color=(0, 1, 0), size=14, font="hebo")
        put(page, 382, end + 55, "12")
        paint(page, (72, 500, 520, 600), RED)
    assert colours(look("a.pdf", {"sheet": "1"})) == [[GREEN]]


@pytest.mark.parametrize("caption_at", [285, 425], ids=["above", "below"])
def test_a_figure_is_cropped_by_its_caption(caption_at):
    with pdf_at("a.pdf") as pdf:
        put(pdf.new_page(), 72, 72, "Figure 2 shows the trend.")
        put_paragraph(page := pdf.new_page(), 290, left=72, right=280, color=(1, 0, 0))
        paint(page, (320, 300, 520, 400), GREEN)
        put(page, 320, caption_at, "Figure 2: Trend")
        paint(page, (320, 600, 520, 700), BLUE)
    reply = look("a.pdf", {"sheet": "figure 2"})
    assert colours(reply) == [[GREEN]]
    assert reply.images[0].width < 3 * 250
    assert "Figure 2: Trend, page 2" in reply.text


@pytest.mark.parametrize("rotation", [0, 90])
def test_one_picture_of_a_page(rotation):
    with pdf_at("a.pdf") as pdf:
        put_paragraph(page := pdf.new_page(), 72)
        page.insert_image((72, 200, 222, 300), stream=png(RED))
        page.insert_image((350, 500, 500, 600), stream=png(GREEN))
        page.set_rotation(rotation)
    assert colours(followed(call("read_section", {"path": "a.pdf"}))) == [[RED, GREEN]]
    assert colours(look("a.pdf", {"pages": "1", "picture": 2})) == [[GREEN]]
    with pytest.raises(ToolError, match="has 2 pictures"):
        look("a.pdf", {"pages": "1", "picture": 3})


def word_file(write):
    document = docx.Document()
    for text, colour in (("The barn.", RED), ("The meadow.", GREEN)):
        document.add_paragraph(text)
        document.add_picture(io.BytesIO(png(colour)))
    document.save("a.docx")
    return "a.docx"


def word_table(write):
    document = docx.Document()
    for row, text, colour in zip(
        document.add_table(2, 2).rows, ("The barn.", "The meadow."), (RED, GREEN), strict=True
    ):
        row.cells[0].text = text
        row.cells[1].paragraphs[0].add_run().add_picture(io.BytesIO(png(colour)))
    document.save("a.docx")
    return "a.docx"


def deck(write):
    slides = pptx.Presentation()
    for text, colour in (("The barn.", RED), ("The meadow.", GREEN)):
        slide = slides.slides.add_slide(slides.slide_layouts[5])
        slide.shapes.title.text = text
        slide.shapes.add_picture(io.BytesIO(png(colour)), 0, 2_000_000)
    slides.save("a.pptx")
    return "a.pptx"


def mail_bytes(*pictures):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "ana@example.com", "ben@example.org", "Farm"
    body = "".join(f'<p>{text}</p><p><img src="cid:p{at}@x"></p>' for at, (text, _) in enumerate(pictures))
    message.set_content(body, subtype="html")
    for at, (_, colour) in reversed(list(enumerate(pictures))):
        message.add_related(png(colour), "image", "png", cid=f"<p{at}@x>")
    return message.as_bytes()


def mail(write):
    return write("a.eml", mail_bytes(("The barn.", RED), ("The meadow.", GREEN)))


def mail_folder(write):
    return write("a.mbox", mailbox(mail_bytes(("The barn.", RED)), mail_bytes(("The meadow.", GREEN))))


def web_page(write):
    write("files/a meadow.png", png(GREEN))
    inline = f"data:image/png;base64,{b64encode(png(RED)).decode()}"
    return write("a.html", f'<p>The barn.<p><img src="{inline}"><p>The meadow.<p><img src="files/a%20meadow.png?v=2">')


def notebook(write):
    cells = [
        {"cell_type": "code", "source": f"plot('{text}')", "outputs": [{"output_type": "display_data", "data": data}]}
        for text, colour in (("The barn.", RED), ("The meadow.", GREEN))
        for data in [{"image/png": b64encode(png(colour)).decode()}]
    ]
    return write("a.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))


def zipped(name, parts):
    with zipfile.ZipFile(name, "w") as archive:
        for inner, content in parts.items():
            archive.writestr(inner, content)
    return name


def open_document(kind, name, body):
    prefixes = {"office": "office", "text": "text", "draw": "drawing"}
    names = " ".join(f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in prefixes.items())
    frame = (
        '<draw:frame><draw:image xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="Pictures/{}.png"/></draw:frame>'
    )
    content = "".join(
        body.format(text=text, frame=frame.format(at)) for at, text in enumerate(["Barn.", "The meadow."])
    )
    content = f"<office:body><office:{kind}>{content}</office:{kind}></office:body>"
    parts = {"mimetype": f"application/vnd.oasis.opendocument.{kind}"}
    parts["content.xml"] = f"<office:document-content {names}>{content}</office:document-content>"
    return zipped(name, parts | {"Pictures/0.png": png(RED), "Pictures/1.png": png(GREEN)})


def open_text(write):
    return open_document("text", "a.odt", "<text:p>{text}</text:p><text:p>{frame}</text:p>")


def open_deck(write):
    box = "<draw:frame><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"
    return open_document("presentation", "a.odp", f"<draw:page>{box}{{frame}}</draw:page>")


def book(write):
    item = '<item id="c" href="text/c.xhtml" media-type="application/xhtml+xml"/>'
    chapter = '<p>The barn.</p><p><img src="../0.png"/></p><p>The meadow.</p><p><img src="../1.png"/></p>'
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/b.opf"/></rootfiles></container>',
        "b/b.opf": f'<package><manifest>{item}</manifest><spine><itemref idref="c"/></spine></package>',
        "b/text/c.xhtml": f"<html><body>{chapter}</body></html>",
    }
    return zipped("a.epub", parts | {"b/0.png": png(RED), "b/1.png": png(GREEN)})


def archived(write):
    with open(word_file(write), "rb") as file:
        return zipped("a.zip", {"in/a.docx": file.read()}) + "/in/a.docx"


@pytest.mark.parametrize(
    "make", [word_file, word_table, deck, mail, mail_folder, web_page, notebook, open_text, open_deck, book, archived]
)
def test_each_mark_of_a_picture_leads_to_that_picture(write, make):
    path = make(write)
    everything = followed(call("read_section", {"path": path}))
    assert colours(everything) == [[RED], [GREEN]]
    last = everything.data["images"][-1]["locator"]
    marked = call("read_section", {"path": path, "locator": last})
    assert "[image" in marked.text
    assert colours(followed(marked)) == [[GREEN]]


@pytest.mark.parametrize("make", [word_table, deck])
def test_a_hit_that_marks_a_picture_leads_to_it(write, make):
    assert [GREEN] in colours(followed(call("query_file", {"path": make(write), "query": "meadow"})))


def test_a_full_reply_still_has_room_for_the_call():
    document = docx.Document()
    document.add_picture(io.BytesIO(png(RED)))
    for _ in range(30):
        document.add_paragraph(CLAUSE)
    document.save("a.docx")
    reply = call("read_section", {"path": "a.docx", "max_tokens": 500})
    assert colours(followed(reply)) == [[RED]]
    rest = call("read_section", {"path": "a.docx", "locator": reply.data["next"]})
    assert not any(each.arguments.get("image") for each in rest.follow_ups)


def accounts(total):
    with pdf_at("a.pdf") as pdf:
        put_table(pdf.new_page(), 100, [["Depot", "Vans"], ["Hull", "3"], ["Leeds", "4"], ["York", "5"]])
        put_paragraph(page := pdf.new_page(), 72)
        paint(page, (72, 150, 520, 200), RED)
        paint(page, (400, 330, 410, 340), GREEN)
        put_table(page, 300, [*ROWS, ["Total", "860", total]])
        put_paragraph(page, 500, "Nothing is owed to the directors. " * 5)
        paint(page, (72, 600, 520, 700), BLUE)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read_section", {}),
        ("query_file", {"query": "toys"}),
        ("query_table", {"sheet": "2", "sql": "SELECT sum(Now) FROM t"}),
        ("query_table", {"sheet": "1", "sql": "FROM t, u", "tables": {"u": {"path": "a.pdf", "sheet": "2"}}}),
    ],
)
@pytest.mark.parametrize("total", ["1,145", "1,945"])
def test_a_doubtful_table_leads_to_its_crop(tool, arguments, total):
    accounts(total)
    reply = call(tool, {"path": "a.pdf", **arguments})
    doubts = [note["place"] for note in reply.data["notes"] if note["code"] == "doubtful"]
    if total == "1,145":
        assert not doubts and "image" not in reply.text
    else:
        assert doubts == ["pages 2"]
        assert colours(followed(reply)) == [[GREEN]]


def test_doubt_is_said_only_where_the_table_is_shown():
    accounts("1,945")
    for tool, arguments in [("read_section", {"locator": {"pages": "1"}}), ("query_file", {"query": "Leeds"})]:
        assert "DOUBTFUL" not in call(tool, {"path": "a.pdf", **arguments}).text


def test_a_total_on_a_later_page_is_checked_against_the_whole_table():
    with pdf_at("a.pdf") as pdf:
        put_table(pdf.new_page(), 700, ROWS)
        put_table(pdf.new_page(), 72, [ROWS[0], ["Tape", "100", "200"], ["Twine", "1", "2"], ["Total", "961", "2,347"]])
    assert len(followed(call("read_section", {"path": "a.pdf"})).images) == 2


@pytest.mark.parametrize(
    ("tool", "arguments"), [("read_section", {}), ("file_map", {}), ("query_file", {"query": "payment"})]
)
def test_a_page_without_text_leads_to_its_image(tool, arguments):
    with pdf_at("a.pdf") as pdf:
        put_paragraph(pdf.new_page(), 72)
        page = pdf.new_page()
        page.insert_image(page.rect, stream=png(BLUE), keep_proportion=False)
    assert colours(followed(call(tool, {"path": "a.pdf", **arguments}))) == [[BLUE]]


def test_what_a_slide_crops_from_a_picture_is_not_shown():
    halves = Image.new("RGB", (400, 200), RED)
    halves.paste(GREEN, (200, 0, 400, 200))
    slides = pptx.Presentation()
    slides.slides.add_slide(slides.slide_layouts[6]).shapes.add_picture(
        io.BytesIO(encoded(halves)), 0, 0
    ).crop_left = 0.5
    slides.save("a.pptx")
    assert colours(look("a.pptx", {"slide": 1})) == [[GREEN]]


def test_a_damaged_or_remote_picture_leaves_the_others(write):
    write("cut.png", png(RED)[:60])
    write("whole.png", png(GREEN))
    reply = look(write("a.html", '<p><img src="cut.png"><p><img src="//example.com/a.png"><p><img src="whole.png">'))
    assert colours(reply) == [[GREEN]]
    assert "Not shown: a.html: paras 1" in reply.text
    assert "Left out 1 picture" in reply.text


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "GIF", "WEBP"])
def test_an_image_file(write, kind):
    reply = look(write(f"a.{kind.lower()}", encoded(Image.new("RGB", (300, 200), GREEN), kind, lossless=True)))
    assert colours(reply) == [[GREEN]]
    assert (reply.images[0].media_type, reply.images[0].width, reply.images[0].height) == ("image/png", 300, 200)


def test_a_tiff_has_pages(write):
    first, *more = (Image.new("RGB", (300, 200), colour) for colour in (RED, GREEN, BLUE))
    path = write("a.tif", encoded(first, "TIFF", save_all=True, append_images=more))
    assert colours(look(path, {"pages": "2-3"})) == [[GREEN], [BLUE]]


def test_a_photograph_is_turned_upright_and_scaled_down(write):
    (turned := Image.Exif())[0x0112] = 6
    noise = Image.effect_noise((700, 400), 40).resize((2800, 1600))
    (image,) = look(write("a.jpg", encoded(noise, "JPEG", exif=turned))).images
    assert (image.media_type, image.width, image.height) == ("image/jpeg", 1143, 2000)


def test_black_lines_on_a_clear_ground_can_be_seen(write):
    drawing = Image.new("RGBA", (300, 200), (0, 0, 0, 0))
    drawing.paste((0, 0, 0, 255), (0, 0, 10, 200))
    shown = opened(look(write("a.png", encoded(drawing))).images[0])
    assert (shown.getpixel((5, 5)), shown.getpixel((50, 5))) == ((0, 0, 0), (255, 255, 255))


def test_a_very_tall_image_comes_in_strips_at_its_own_width(write):
    tall = Image.new("RGB", (800, 5400), RED)
    tall.paste(BLUE, (0, 5000, 800, 5400))
    reply = look(write("a.png", encoded(tall)))
    assert colours(reply) == [[RED], [RED], [RED, BLUE]]
    assert {each.width for each in reply.images} == {800}


def test_refusals_say_what_to_do(write):
    for path, locator, more, said in [
        (write("a.csv", "n\n1\n"), None, {}, "Leave out image"),
        (coloured_pages(RED), {"pages": "4"}, {}, "has 1 page, so there is no page 4"),
        ("a.pdf", None, {"changes": True}, "in a call without image"),
        (word_file(write), {"paras": "1"}, {}, "Pictures are at paras 2, 4"),
        (write("cut.png", png(RED)[:60]), None, {}, "damaged"),
    ]:
        with pytest.raises(ToolError, match=said):
            look(path, locator, **more)


def test_a_fax_is_stretched_to_its_true_shape(tmp_path):
    Image.new("L", (400, 200), 200).save(tmp_path / "fax.tif", dpi=(200, 100))
    width, height = opened(look("fax.tif").images[0]).size
    assert width == height


def test_a_phone_photograph_in_heic_is_named(tmp_path):
    (tmp_path / "a.heic").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(64))
    with pytest.raises(ToolError, match=r"HEIC.*Save it as JPEG"):
        look("a.heic")
