"""Scans, pictures of text and image files, through the real OCR engine."""

import io
import json
import os
import shutil
import subprocess
import sys
from email.message import EmailMessage

import docx
import pptx
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFilter

from tiny_context import ToolError, call, diff_files, extract, file_map, query_file, query_table, read_section
from tiny_context.host import CallContext
from tiny_context_fixtures.scans import photograph, scan, typeset

pytestmark = pytest.mark.ocr

STRIP = pymupdf.Rect(0, 0, 400, 130)
"""The detector's time follows the area."""
CLAUSE = "The tenant pays a deposit of 1,450 euros on the day that the keys are handed over."
PROFILE = {"version": 1, "name": "Bills", "formats": ["png"], "anchors": ["Tax invoice"]}
PROFILE["fields"] = [{"name": "total", "label": "Amount due:"}]


def scanned(*pages, **options):
    return scan(typeset(pages, STRIP), **{"dpi": 100} | options)


def picture(html=CLAUSE, *, blurring=None, **options):
    page = typeset([html], STRIP)[0]
    image = photograph(page, dpi=144, **options).pil_image()
    if blurring:
        box = (page.search_for(blurring)[0] * 2).irect
        image.paste(image.crop(tuple(box)).filter(ImageFilter.GaussianBlur(3)), tuple(box))
    return image


def encoded(image, kind="PNG", **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def ledger(*amounts):
    items = zip(["Freight", "Repairs"], amounts, strict=True)
    rows = "".join(f"<tr><td>{item}</td><td>Leeds</td><td class=n>{amount}</td></tr>" for item, amount in items)
    return f"<table><tr><th>Item</th><th>Office</th><th class=n>Amount</th></tr>{rows}</table>"


def test_a_scan_is_outlined_searched_read_and_compared(write):
    pages = [f"<h2>1. Deposit</h2><p>{CLAUSE}</p>", "<h2>2. Notice</h2><p>Either party may leave after 75 days.</p>"]
    path = write("lease.pdf", scanned(*pages, degrees=2))
    assert "1. Deposit  [pages 1, OCR]\n2. Notice  [pages 2, OCR]" in file_map(path=path).text
    found = query_file(path=path, query="how much is the deposit")
    assert found.data["hits"][0]["locator"] == {"pages": "1"}
    assert CLAUSE in found.text
    assert "recognised by OCR" in found.text
    assert "[page 2: OCR]" in read_section(path=path, locator={"heading": "Notice"}).text
    typed = write("typed.pdf", typeset([pages[0], pages[1].replace("75", "90")], STRIP).tobytes())
    difference = diff_files(a=path, b=typed)
    assert difference.data["total"] == 1
    assert "90" in difference.text


@pytest.mark.parametrize("degrees", [90, 182, 267])
def test_a_turned_page_is_read_upright(write, degrees):
    assert CLAUSE in read_section(path=write("lease.pdf", scanned(CLAUSE, degrees=degrees))).text


@pytest.mark.parametrize("sentence", ["Schäden an Türen sind unverzüglich zu melden.", "承租人应当立即通知出租人"])
def test_other_languages(write, sentence):
    assert sentence in read_section(path=write("lease.jpg", encoded(picture(sentence), "JPEG"))).text


def test_a_script_that_is_not_read_is_called_illegible(write):
    reply = read_section(path=write("a.png", encoded(picture("Наниматель вносит залог 1450 в день передачи ключей."))))
    assert "Much is illegible on page 1" in reply.text


def test_each_page_of_a_tiff_is_read(write):
    fax = encoded(picture("The first page of the fax."), "TIFF", save_all=True, append_images=[picture()])
    assert query_file(path=write("fax.tif", fax), query="deposit").data["hits"][0]["locator"] == {"pages": "2"}


def test_pictures_with_the_same_words_may_still_differ(write):
    old, signed = write("old.png", encoded(picture())), picture()
    ImageDraw.Draw(signed).ellipse((600, 160, 690, 250), fill=90)
    difference = diff_files(a=old, b=write("new.png", encoded(signed)))
    assert not difference.data["identical"]
    assert "Pictures differ" in difference.text


def test_a_folder_search_reads_pages_and_passes_over_icons(write):
    write("post/lease.png", encoded(picture()))
    write("post/icon.png", encoded(picture("<h1>deposit</h1>").crop((0, 0, 250, 250))))
    assert [hit["path"] for hit in query_file(path="post", query="deposit").data["hits"]] == ["post/lease.png"]


def test_a_table_is_summed_unless_a_figure_is_unsure(write):
    html, sql = ledger("1,200.50", "4,368.25"), "SELECT sum(Amount)::DOUBLE FROM t"
    assert query_table(path=write("clear.png", encoded(picture(html))), sql=sql).data["rows"] == [[5568.75]]
    for number, digits in enumerate(["68", "4,"]):
        smudged = write(f"smudged{number}.png", encoded(picture(html, blurring=digits)))
        assert "Repairs | Leeds | [unsure: " in read_section(path=smudged).text
        with pytest.raises(ToolError, match="unsure"):
            query_table(path=smudged, sql=sql)


def test_an_unsure_value_keeps_a_form_from_matching(write):
    html, profile = "<p>Tax invoice</p><p>Amount due: 7,368.25</p>", write("bills.json", json.dumps(PROFILE))
    clear = extract(path=write("clear.png", encoded(picture(html))), profile=profile).data["rows"][0]
    assert (clear["status"], clear["fields"]["total"]["value"]) == ("matched", "7,368.25")
    smudged = extract(path=write("smudged.png", encoded(picture(html, blurring="68"))), profile=profile)
    assert smudged.data["rows"][0]["status"] != "matched"
    assert "OCR is unsure" in smudged.text


def test_a_call_out_of_time_answers_from_what_it_has_and_the_next_goes_on(write, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_OCR_SECONDS", "0.001")
    path = write(
        "lease.pdf", scanned("The keys are in the hall.", "Pets are welcome.", "The spare keys are next door.")
    )
    steps = []
    context = CallContext(progress=lambda *step: steps.append(step))
    first = call("query_file", {"path": path, "query": "keys"}, context=context)
    assert [hit["locator"] for hit in first.data["hits"]] == [{"pages": "1"}]
    assert "OCR has yet to read pages 2-3" in first.text
    assert (0, 3, "Recognising text") in steps
    with pytest.raises(ToolError, match="OCR has yet to read page 3"):
        diff_files(a=path, b=write("typed.pdf", typeset(["The keys are in the hall."]).tobytes()))
    last = query_file(path=path, query="keys")
    assert "next door" in last.text
    assert "yet to read" not in last.text


def test_the_page_that_is_asked_for_comes_first_and_is_recognised_once(write):
    path = write("long.pdf", scanned(*(f"This is leaf number {number}." for number in range(1, 13))))
    hurried = CallContext(recognises=False)
    assert "awaits OCR" in call("read_section", {"path": path, "locator": {"pages": "11"}}, context=hurried).text
    assert "OCR has yet to read pages 1-10, 12" in read_section(path=path, locator={"pages": "11"}).text
    assert "leaf number 11" in call("query_file", {"path": path, "query": "leaf"}, context=hurried).text


def test_a_picture_on_a_typed_page_is_read_in_its_place(write):
    pdf = typeset([f"<p>{'The clause below was agreed by both parties in March. ' * 3}</p>"])
    pdf[0].insert_image((30, 110, 370, 220), stream=encoded(picture()))
    text = read_section(path=write("memo.pdf", pdf.tobytes())).text
    assert "[page 1: pictures by OCR]" in text
    assert text.index("March") < text.index("[image]") < text.index(CLAUSE)


def test_pictures_in_a_word_file_follow_their_marks(tmp_path):
    letter, path = docx.Document(), tmp_path / "letter.docx"
    letter.add_heading("Lease", 1)
    letter.add_picture(io.BytesIO(encoded(picture())))
    letter.add_picture(io.BytesIO(encoded(Image.linear_gradient("L").resize((600, 400)))))
    letter.add_heading("Costs", 1)
    cells = letter.add_table(1, 2).rows[0].cells
    cells[0].paragraphs[0].add_run().add_picture(io.BytesIO(encoded(picture("Paid in full by cheque."))))
    cells[1].text = "March"
    letter.save(path)
    hit = query_file(path=path, query="deposit").data["hits"][0]
    assert CLAUSE in hit["text"]
    assert f"2\t[image] [OCR]\n{CLAUSE}\n3\t[image]\n" in read_section(path=path, locator={"heading": "Lease"}).text
    costs = read_section(path=path, locator={"heading": "Costs"}).text
    assert "[image] [OCR] Paid in full by cheque. | March" in costs
    assert "deposit" not in costs
    assert len(read_section(path=path, locator={"paras": "2"}, image=True).images) == 1


def test_pictures_in_slides_and_mail(write):
    data, deck, mail = encoded(picture()), pptx.Presentation(), EmailMessage()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(io.BytesIO(data), 0, 0)
    deck.save(write("deck.pptx", b""))
    slide = read_section(path="deck.pptx").text
    assert f"[slide 1: OCR]\n[image] [OCR]\n{CLAUSE}" in slide
    assert "NO TEXT LAYER" not in slide
    mail["From"], mail["Subject"] = "agent@example.com", "Lease"
    mail.set_content('<p>See below.</p><img src="cid:one">', subtype="html")
    mail.add_related(data, "image", "png", cid="<one>")
    assert query_file(path=write("lease.eml", mail.as_bytes()), query="deposit").text.count(CLAUSE) == 1


def test_a_damaged_picture_leaves_its_document_readable(tmp_path):
    letter = docx.Document()
    letter.add_paragraph("The rent is due monthly.")
    letter.add_picture(io.BytesIO(encoded(picture(), "JPEG")[:1000]))
    letter.save(tmp_path / "letter.docx")
    assert "1\tThe rent is due monthly.\n2\t[image]\n" in read_section(path=tmp_path / "letter.docx").text


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a network namespace")
def test_with_no_network_it_works_and_queues_nothing_to_send(write, executable, tmp_path):
    offline = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"], capture_output=True).returncode:
        pytest.skip("this system can't start a process without a network")
    (home := tmp_path / "home").mkdir()
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), "TINY_CONTEXT_NO_CACHE": "1"}
    command = [*offline, executable("tiny-context"), "read", write("lease.pdf", scanned(CLAUSE))]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (CLAUSE in done.stdout, done.stderr) == (True, "")
    assert list(home.iterdir()) == []


def test_tick_boxes_on_a_scan_show_the_answer(write):
    page = (pdf := pymupdf.open()).new_page(width=400, height=130)
    page.insert_text((30, 30), "Booking Confirmation", fontname="hebo", fontsize=14)
    for y, question in [(60, "Smoker"), (90, "Driver")]:
        page.insert_text((30, y), question)
        for x, answer in [(150, "Yes"), (250, "No")]:
            page.draw_rect((x, y - 9, x + 10, y + 1), width=0.7)
            page.insert_text((x + 14, y), answer)
    page.draw_line((150, 51), (160, 61))
    page.draw_line((160, 51), (150, 61))
    page.draw_polyline([(252, 86), (255, 89), (263, 77)], width=1.2, closePath=False)
    assert read_section(path=write("form.pdf", scan(pdf, degrees=1))).data["text"].splitlines() == [
        "Booking Confirmation",
        "Smoker | [x] Yes | [ ] No",
        "Driver | [ ] Yes | [x] No",
    ]


def test_square_characters_are_no_tick_boxes(write):
    assert "出口国家田回口日本" in read_section(path=write("a.png", encoded(picture("出口国家田回口日本")))).text


def test_no_total_comes_from_some_of_the_files(write, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_OCR_SECONDS", "0.001")
    write("a.pdf", scanned(ledger("1,200.50", "4,368.25"), dpi=144))
    write("b.pdf", scanned(ledger("1,100.50", "2,300.25"), dpi=144))
    with pytest.raises(ToolError, match=r"b.pdf are not read yet.*Call again"):
        query_table(path="*.pdf", sql="SELECT sum(Amount)::DOUBLE FROM t")
    assert query_table(path="*.pdf", sql="SELECT sum(Amount)::DOUBLE FROM t").data["rows"] == [[8969.5]]


def test_a_minus_before_or_after_a_figure_counts(write):
    path = write("a.png", encoded(picture(ledger("−1,200.50", "368.25-"))))
    assert query_table(path=path, sql="SELECT sum(Amount)::DOUBLE FROM t").data["rows"] == [[-1568.75]]


def test_an_unsure_word_comes_with_the_call_that_shows_it(write):
    path = write("a.png", encoded(picture(ledger("1,200.50", "4,368.25"), blurring="68")))
    for reply in (read_section(path=path), query_file(path=path, query="repairs"), query_table(path=path)):
        assert '"locator":{"pages":"1"},"image":true' in reply.text
