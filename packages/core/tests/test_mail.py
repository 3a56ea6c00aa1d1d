"""Messages and mailboxes: their text, their attachments, their quoted history and their table."""

import base64
import gzip
import re
import struct
from datetime import UTC, datetime

import pytest
from compressed_rtf import compress
from mail_files import DATE, SEPARATOR, mailbox, message, outlook
from paging import paged
from samples import blank_lines, sample_of
from workbook_files import zipped

from tiny_context import ToolError, diff_files, extract, file_map, query_file, query_table, read_section, validate_file
from tiny_context.formats.declaration import MARKUP_STREAM_BYTES
from tiny_context.host import kind_of, view_document
from tiny_context_fixtures.compound_files import outlook_storage

CLAUSE = "The warranty lasts 37 months."
HEADERS = f"From: ana@example.com\nSubject: Order\nDate: {DATE}\n".encode()
ENCRYPTED = HEADERS + b"Content-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAGCSqGSIb3\n"
SUBJECT, PLAIN, RTF, FILE_NAME, CONTENT = 0x0037, 0x1000, 0x1009, 0x3707, 0x3701


def text_of(path):
    return read_section(path=path).data["text"]


def hits(path, query, **options):
    return query_file(path=path, query=query, **options).data["hits"]


def rows(path, sql):
    return query_table(path=path, sql=sql).data["rows"]


def multipart(*parts, end=b"--b--\n"):
    return HEADERS + b"Content-Type: multipart/mixed; boundary=b\n\n" + b"".join(b"--b\n%s\n" % p for p in parts) + end


def test_a_message_is_its_headers_and_its_decoded_body(write):
    data = message("Die Kaution beträgt 4.870 €.", cte="base64", Subject="Größe", Cc="Zoë <z@example.com>")
    assert text_of(write("a.eml", data)).splitlines() == [
        "Subject: Größe",
        "From: Ana Ruiz <ana@example.com>",
        "To: ben@example.org",
        "Cc: Zoë <z@example.com>",
        "Date: 2026-03-05 14:30:00+01:00",
        "Die Kaution beträgt 4.870 €.",
    ]


def test_the_other_headers_are_read_by_lines(write):
    path = write("a.eml", b"Received: from relay.example.net\n" + message("Hello"))
    assert "relay.example.net" not in text_of(path)
    assert "relay.example.net" in read_section(path=path, locator={"lines": "1"}).text


@pytest.mark.parametrize(
    ("part", "wanted"),
    [
        (b"Content-Type: text/plain; charset=iso-8859-1\n\n\x93caf\xe9\x94 \x80", "“café” €"),
        (b"Content-Type: text/plain; charset=koi8-r\n\n" + "Привет".encode("koi8-r"), "Привет"),
        (b"Content-Type: text/plain; charset=no-such\n\n" + "naïve".encode(), "naïve"),
        (b"Content-Transfer-Encoding: quoted-printable\n\ncaf\xc3\xa9 =E2=82=AC to= \nday", "café € today"),
        (b"Content-Transfer-Encoding: base64\n\nSGVsbG8gd29ybGQ\n", "Hello world"),
        (b"Content-Type: text/plain; format=flowed; delsp=yes\n\n> war \n> ranty\nyes", "> warranty\nyes"),
        (b"Content-Type: multipart/mixed; boundary=b\n\nno boundary comes", "no boundary comes"),
    ],
)
def test_bodies_as_real_programs_write_them(write, part, wanted):
    assert text_of(write("a.eml", HEADERS + part)).endswith(f"\n{wanted}\n")


def test_one_alternative_is_read_and_it_is_the_one_that_people_see(write):
    path = write("a.eml", message("View this in a browser.", html="<p>Pay <s>90</s> 75 euros.</p>"))
    assert text_of(path).endswith("+01:00\nPay [struck out: 90] 75 euros.\n")


def test_wrapped_sentences_are_joined_and_rows_are_not(write):
    wrapped = "Either party may end this agreement by giving a written notice\nperiod of thirty days."
    log = "2026-03-05 10:00:01 could not reach the host after 3 more tries\n2026-03-05 10:00:02 gave up"
    text = text_of(write("a.eml", message(f"{wrapped}\n\n{log}")))
    assert wrapped.replace("\n", " ") in text
    assert log in text


@pytest.mark.parametrize("name", ["a.eml", "a.msg", "cur/17727.M1P2.host,S=90", "all.mbox", "all.mbox.gz", "Inbox"])
def test_a_clause_is_found_in_a_docx_in_a_zip_attached_to_a_message(write, name, tmp_path):
    bundle = zipped({"legal/terms.docx": sample_of("DOCX", [(1, CLAUSE)])})
    data = message("See the bundle.", files={"bundle.zip": bundle})
    if name.endswith(".msg"):
        data = outlook({SUBJECT: "Order"}, attachments=[{FILE_NAME: "bundle.zip", CONTENT: bundle}])
    elif "box" in name:
        data = mailbox(message("First."), data)
    write(f"mail/{name}", gzip.compress(data) if name.endswith(".gz") else data)
    write("mail/other.eml", message("Lunch?"))
    [hit] = hits(str(tmp_path / "mail"), "how long does the warranty last")
    assert hit["path"].endswith(f"{name}/{'2/' if 'box' in name else ''}bundle.zip/legal/terms.docx")
    assert CLAUSE in paged(hit["path"], hit["locator"])


@pytest.mark.parametrize("is_base64", [False, True])
def test_an_attached_message_has_attachments_of_its_own(write, is_base64):
    inner = message("Inner words.", files={"terms.txt": CLAUSE.encode()}, Subject="Re: terms/2026")
    coded = b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(inner) if is_base64 else b"\n" + inner
    path = write("a.eml", multipart(b"\nOuter words.", b"Content-Type: message/rfc822\n" + coded))
    assert "Inner words" not in text_of(path)
    assert hits(path, "inner")[0]["path"] == f"{path}/Re terms 2026.eml"
    assert hits(path, "warranty")[0]["path"] == f"{path}/Re terms 2026.eml/terms.txt"


def test_map_gives_the_headers_and_a_path_for_each_attachment(write):
    attached = b'Content-Disposition: attachment; filename="%s"\n\nid,n\n1,%d'
    names = [b"a.csv", b"a.csv", b"../=?utf-8?q?=C3=BC?=.csv"]
    path = write("a.eml", multipart(b"\nHello", *(attached % (name, n) for n, name in enumerate(names))))
    reply = file_map(path=path)
    paths = [each["path"] for each in reply.data["outline"] if "path" in each]
    assert "From: ana@example.com" in reply.text
    assert sorted(rows(each, "SELECT n FROM t")[0][0] for each in paths) == [0, 1, 2]


def test_a_picture_in_the_body_is_a_member_but_no_attachment(write):
    body = b'Content-Type: text/html\n\n<p>Hi <img src="cid:logo1"></p>'
    path = write("a.eml", multipart(body, b"Content-Type: image/gif; name=logo.gif\nContent-ID: <logo1>\n\nGIF89a"))
    assert rows(path, "SELECT attachments, attachment_count FROM t") == [[None, 0]]
    assert f"{path}/logo.gif" in file_map(path=path).text


def test_attachments_follow_the_rules_for_secrets(write):
    notes = b"The staging login is at https://deploy:hunter2hunter2@example.com/login for the whole team.\n"
    reply = query_file(path=write("a.eml", message(files={"notes.md": notes})), query="staging login")
    assert reply.data["hits"]
    assert "hunter2" not in reply.text
    reply = query_file(path=write("b.eml", message(files={".env": b"STAGING=hunter2\n"})), query="staging")
    assert not reply.data["hits"]
    assert "1 secret" in reply.text


def test_a_message_is_searched_though_its_attachments_are_past_the_limit(write, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "2")
    path = write("a.eml", message(CLAUSE, files={"big.zip": zipped({"a.txt": bytes(2 << 20), "b.txt": b"b"})}))
    found = query_file(path=path, query="warranty").data
    assert [hit["path"] for hit in found["hits"]] == [path]
    assert "TINY_CONTEXT_MAX_STREAM_MB" in found["skipped"][0]["reason"]


def test_a_table_is_not_read_from_an_attachment_that_is_cut_off(write):
    path = write("a.eml", multipart(b"\nHello", b"Content-Type: text/csv; name=n.csv\n\nn\n1\n2", end=b""))
    assert validate_file(path=path).data["valid"] is False
    with pytest.raises(ToolError, match="cut off"):
        rows(f"{path}/n.csv", "SELECT sum(n) FROM t")


def test_a_batch_goes_on_past_locked_and_damaged_mail(write, tmp_path):
    whole = outlook({SUBJECT: "Order", PLAIN: CLAUSE * 500})
    write("mail/cut.msg", whole[: len(whole) // 2])
    write("mail/locked.eml", ENCRYPTED)
    write("mail/box.mbox", mailbox(ENCRYPTED, message(CLAUSE)))
    found = query_file(path=str(tmp_path / "mail"), query="warranty").data
    assert [hit["locator"] for hit in found["hits"]] == [{"messages": "2"}]
    reasons = {each["path"].partition("mail/")[2]: each["reason"] for each in found["skipped"]}
    assert "damaged" in reasons.pop("cut.msg")
    assert list(reasons) == ["box.mbox/1/encrypted body", "locked.eml"]
    assert all(reason.startswith("LOCKED") for reason in reasons.values())


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("memo.txt", "From: Ana\nTo: Staff\nDate: 5 March 2026\nSubject: Parking\n\nNo parking.\n", "text"),
        ("fix.patch", f"From {'a' * 40} Mon Sep 17 00:00:00 2001\n{HEADERS.decode()}\n--- a\n+++ b\n", "patch"),
        ("story.txt", "From noon to 12:30 we wait.\nThen we go.\n", "text"),
        ("saved.txt", f"{HEADERS.decode()}\nHello\n", "EML"),
        ("saved.eml", f"{SEPARATOR.decode()}{HEADERS.decode()}\nHello\n", "EML"),
    ],
)
def test_what_is_taken_for_mail(write, name, text, kind):
    assert kind_of(write(name, text)) == kind


HISTORY = {
    "marks": lambda old: {"text": "Noted.\n\nOn 5 March 2026, Ana wrote:\n> " + old.replace(" lasts", "\n> lasts")},
    "headers": lambda old: {"text": f"Noted.\n\nFrom: Ana\nSent: 5 March 2026 14:30\nTo: Ben\nSubject: Order\n\n{old}"},
    "blockquote": lambda old: {"html": f'<p>Noted.</p><blockquote type="cite"><p>{old}</p></blockquote>'},
}
LONG_CLAUSE = "For all the parts that we ship to you this year the warranty lasts 37 months."


@pytest.mark.parametrize("style", HISTORY)
@pytest.mark.parametrize("stored", ["folder", "mailbox", "big mailbox"])
def test_quoted_history_does_not_crowd_a_search(write, tmp_path, style, stored):
    replies = [message(**HISTORY[style](LONG_CLAUSE), Subject=f"Re: Order {n}") for n in range(250)]
    filler = "We spoke of many other things. " * 12
    mail = [*replies, message(f"{filler}\n\n{LONG_CLAUSE}"), message(f"{filler}\n\nThe warranty excludes batteries.")]
    if stored == "folder":
        for number, each in enumerate(mail):
            write(f"mail/{number}.eml", each)
    else:
        padding = blank_lines(MARKUP_STREAM_BYTES if stored == "big mailbox" else 0).encode()
        write("mail/all.mbox", mailbox(*mail, HEADERS + b"\n" + padding))
    reply = query_file(path=str(tmp_path / "mail"), query="warranty")
    found = sorted(("37 months" in hit["text"], "batteries" in hit["text"]) for hit in reply.data["hits"])
    assert found == [(False, True), (True, False)]
    assert "(quoted)" not in reply.text


@pytest.mark.parametrize("style", HISTORY)
def test_words_that_survive_only_as_a_quotation_are_found_once_and_marked(write, style):
    path = write("all.mbox", mailbox(*[message(**HISTORY[style](LONG_CLAUSE))] * 3))
    reply = query_file(path=path, query="warranty")
    [hit] = reply.data["hits"]
    assert "(quoted)" in reply.text
    assert LONG_CLAUSE in paged(path, hit["locator"])


def test_a_quotation_that_was_wrapped_again_is_still_a_copy(write):
    ragged = "Noted.\n\n> > For all the parts that we ship to you this year the\n> > warranty\n> > lasts 37 months."
    path = write("all.mbox", mailbox(message(ragged), message(LONG_CLAUSE)))
    assert [hit["locator"] for hit in hits(path, "warranty")] == [{"messages": "2"}]


def test_an_answer_below_a_quotation_comes_with_it(write):
    [hit] = hits(write("a.eml", message("> Is the deposit refundable?\n\nNo, never.")), "deposit refundable")
    assert "No, never." in hit["text"]


def test_an_itinerary_is_no_history(write):
    path = write("a.eml", message("From: Lisbon\nTo: Oslo\nDate: 5 March\n\nBring a coat."))
    assert "quoted" not in query_file(path=path, query="coat").text.lower().replace(path.lower(), "")


def test_a_mailbox_is_read_by_messages(write):
    unescaped = HEADERS + b"\nHello.\n\nFrom here we go on.\nNote: still the first.\n\n"
    path = write("all.mbox", SEPARATOR + unescaped + mailbox(message("Hi.\nFrom now on, pay.", Subject="Second")))
    outline = file_map(path=path).data["outline"]
    assert [each["title"] for each in outline] == ["2026-03-05 ana@example.com: Order", "2026-03-05 Ana Ruiz: Second"]
    assert "still the first" in paged(path, outline[0]["locator"])
    assert paged(path, "messages 2").endswith("\nFrom now on, pay.\n")
    assert [each.name for each in view_document(path).symbols] == [each["title"] for each in outline]


def test_every_message_of_a_big_mailbox_keeps_its_number(write):
    space, total = blank_lines(20_000).encode(), MARKUP_STREAM_BYTES // 20_000 + 1
    mail = [HEADERS + b"\nTicket T%d is open.\n" % number + space for number in range(1, total + 1)]
    path = write("all.mbox", mailbox(*mail, message("Last.", files={"terms.txt": CLAUSE.encode()})))
    assert rows(path, "SELECT count(*), max(message), max(attachments) FROM t") == [
        [total + 1, total + 1, f"{total + 1}/terms.txt"]
    ]
    assert hits(path, "T1500")[0]["locator"] == {"messages": "1500"}
    assert hits(path, "warranty")[0]["path"] == f"{path}/{total + 1}/terms.txt"
    matches = extract(path=path, pattern=r"T\d+00\b").data["matches"]
    assert [each["locator"]["messages"] for each in matches] == [str(number) for number in range(100, total, 100)]
    changed = write("new.mbox", mailbox(*mail).replace(b"T1500 is open", b"T1500 is shut"))
    assert "messages 1500" in diff_files(a=path, b=changed).text


@pytest.mark.parametrize("options", [{}, {"regex": True}, {"wordings": ["zebra"]}])
def test_a_search_of_a_mailbox_stops_in_time_and_the_next_goes_on(write, monkeypatch, options):
    space = blank_lines(MARKUP_STREAM_BYTES // 6).encode()
    path = write("all.mbox", mailbox(*[HEADERS + b"\nNothing yet.\n" + space] * 7, message(CLAUSE)))
    monkeypatch.setenv("TINY_CONTEXT_MAX_READING_SECONDS", "0.000001")
    left = [8]
    while found := re.search(
        r"(\d+) messages? not searched yet", (reply := query_file(path=path, query="warranty", **options)).text
    ):
        assert "not_yet_read" in [note["code"] for note in reply.data["notes"]]
        assert "Nothing matches so far" in reply.text
        assert int(found[1]) < left[-1]
        left.append(int(found[1]))
    assert len(left) > 2
    assert [hit["locator"] for hit in reply.data["hits"]] == [{"messages": "8"}]
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    assert query_file(path=path, query="warranty", **options).data["hits"] == reply.data["hits"]


def test_a_search_of_a_mailbox_that_unpacks_past_the_limit_fails(write, monkeypatch):
    monkeypatch.setenv("TINY_CONTEXT_MAX_STREAM_MB", "1")
    path = write("mail/all.mbox.gz", gzip.compress(mailbox(message(CLAUSE), HEADERS + b"\n" * (2 << 20))))
    with pytest.raises(ToolError, match="TINY_CONTEXT_MAX_STREAM_MB"):
        hits(path, "warranty")
    write("mail/a.eml", message(CLAUSE))
    found = query_file(path=path.removesuffix("all.mbox.gz"), query="warranty").data
    assert (len(found["hits"]), len(found["skipped"])) == (1, 1)


def test_a_folder_of_mail_is_a_table(write, tmp_path):
    write("mail/a.eml", message(files={"a.txt": b"a", "b.txt": b"b"}, From='"ben@example.org" <Ana@Example.com>'))
    write("mail/b.mbox", mailbox(message(Subject="O'Neil", Date="5 Mar 2026 23:30 -0500"), b"Date: soon\n\nHi\n"))
    write("mail/uidlist", "3 V1772717400 N4\n")
    folder = str(tmp_path / "mail")
    found = rows(
        folder, "SELECT strftime(date, '%d %H:%M'), from_address, \"to\", subject, attachments, message FROM t"
    )
    assert found == [
        ["05 14:30", "ana@example.com", "ben@example.org", "Order", "a.txt, b.txt", None],
        ["05 23:30", "ana@example.com", "ben@example.org", "O'Neil", None, 1],
        [None, None, None, None, None, 2],
    ]
    assert "not mail" in query_table(path=folder, sql='SELECT "from", filename FROM t').text


def test_mail_is_ordered_by_the_moment_of_sending_and_subjects_stay_text(write):
    dates = {"007": "5 Mar 2026 09:00 -0800", "12": "5 Mar 2026 12:00 +0100", "3": "5 Mar 2026 11:30 -0000"}
    path = write("all.mbox", mailbox(*(message(Subject=subject, Date=date) for subject, date in dates.items())))
    assert rows(path, "SELECT subject FROM t ORDER BY date") == [["12"], ["3"], ["007"]]


@pytest.mark.parametrize(
    ("change", "named"),
    [({"files": {"a.bin": b"2"}}, "a.bin"), ({"Reply-To": "x@example.net"}, "reply-to"), ({"text": "Bye"}, "plain")],
)
def test_a_diff_sees_what_the_text_leaves_out(write, change, named):
    same = {"text": "Hi", "html": "<p>Hi</p>", "files": {"a.bin": b"1"}}
    reply = diff_files(a=write("a.eml", message(**same)), b=write("b.eml", message(**same | change)))
    assert not reply.data["identical"]
    assert named in reply.text


def test_an_outlook_message(write):
    sent = int((datetime(2026, 3, 5, 13, 30, tzinfo=UTC) - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
    author = {0x0042: "Ruiz, Ana", 0x0065: "/O=ACME/CN=ANA", 0x5D02: "ana@example.com", 0x0039: sent}
    recipients = [{0x3001: name, 0x39FE: f"{name}@example.org", 0x0C15: kind} for name, kind in [("b", 1), ("c", 2)]]
    body = {SUBJECT: ("Заказ".encode("cp1251"),), 0x3FFD: 1251, PLAIN: "Hello"}
    assert text_of(write("a.msg", outlook(author | body, recipients=recipients))).splitlines() == [
        "Subject: Заказ",
        'From: "Ruiz, Ana" <ana@example.com>',
        "To: b <b@example.org>",
        "Cc: c <c@example.org>",
        "Date: 2026-03-05 13:30:00+00:00",
        "Hello",
    ]


@pytest.mark.parametrize(
    "rtf",
    [
        rb"{\rtf1\ansi Caf\'e9: {\strike 90} 75}",
        rb"{\rtf1\ansi\fromhtml1 {\*\htmltag64 <p>}\htmlrtf {\b only RTF\htmlrtf0 Caf\'e9: {\*\htmltag84 <s>}90"
        rb"{\*\htmltag92 </s>} 75\htmlrtf }\par\htmlrtf0 {\*\htmltag72 </p>}}",
    ],
)
def test_outlook_keeps_a_formatted_body_as_rtf(write, rtf):
    path = write("a.msg", outlook({SUBJECT: "Price", PLAIN: "Café: 90 75", RTF: compress(rtf)}))
    assert text_of(path) == "Subject: Price\nCafé: [struck out: 90] 75\n"


def test_a_message_attached_in_outlook(write):
    files = [{FILE_NAME: "terms.txt", CONTENT: CLAUSE.encode()}]
    inner = outlook_storage({SUBJECT: "Größe", 0x0042: "Ruiz, Ana", PLAIN: "Zoë"}, attachments=files, header_bytes=24)
    path = write("a.msg", outlook({SUBJECT: "Fw"}, attachments=[{CONTENT: inner}, {FILE_NAME: "linked.txt"}]))
    assert text_of(f"{path}/Größe.eml") == 'Subject: Größe\nFrom: "Ruiz, Ana"\nAttachments: terms.txt\nZoë\n'
    found = query_file(path=path, query="warranty").data
    assert found["hits"][0]["path"] == f"{path}/Größe.eml/terms.txt"
    assert [each["path"] for each in found["skipped"]] == [f"{path}/linked.txt"]


def test_a_header_that_was_wrapped_without_an_indent_hides_no_others(write):
    data = b"Received: from a\nby b\n" + message(CLAUSE, cte="base64")
    path = write("a.eml", data)
    assert rows(path, "SELECT from_address FROM t") == [["ana@example.com"]]
    assert text_of(path).endswith(CLAUSE + "\n")


def test_a_body_with_no_blank_line_above_it_is_kept(write):
    assert "Dear Ben\nNote: call me" in text_of(write("a.eml", HEADERS + b"Dear Ben\nNote: call me\n"))


@pytest.mark.parametrize(("exchange_name", "wanted"), [("/O=X/CN=ANA", "ana@example.com"), ("/O=X/CN=BEN", None)])
@pytest.mark.parametrize("is_creator", [True, False])
def test_an_exchange_sender_takes_the_address_that_goes_with_that_name(write, exchange_name, wanted, is_creator):
    creator = {0x4023: "/o=x/cn=ana", 0x5D0A: "ana@example.com"} if is_creator else {}
    recipients = [] if is_creator else [{0x3003: "/o=x/cn=ana", 0x39FE: "ana@example.com", 0x0C15: 2}]
    path = write("a.msg", outlook({SUBJECT: "Order", 0x0065: exchange_name, **creator}, recipients=recipients))
    assert rows(path, "SELECT from_address FROM t") == [[wanted]]


def tnef(*attributes):
    return b"\x78\x9f\x3e\x22\1\0" + b"".join(
        struct.pack("<BHHI", level, name, 6, len(value)) + value + struct.pack("<H", sum(value) & 0xFFFF)
        for level, name, value in attributes
    )


def tnef_property(tag, kind, value):
    """After a named one, which has another layout."""
    named = struct.pack("<HH16xII", 3, 0x8001, 1, 6) + "ab\0".encode("utf-16-le") + bytes(2 + 4)
    return (
        struct.pack("<I", 2) + named + struct.pack("<HHII", kind, tag, 1, len(value)) + value + bytes(-len(value) % 4)
    )


def with_winmail(text, content):
    headers = b"Content-Type: application/ms-tnef; name=winmail.dat\nContent-Transfer-Encoding: base64\n\n"
    return multipart(b"\n" + text, headers + base64.b64encode(content))


@pytest.mark.parametrize(("name", "stored", "folder"), [("a.eml", bytes, ""), ("a.mbox", mailbox, "1/")])
def test_the_files_in_a_winmail_dat_are_attachments(write, name, stored, folder):
    forwarded = bytes.fromhex("0703020000000000c000000000000046") + tnef((1, 0x8004, b"Quote\0"), (1, 0x800C, b"heron"))
    content = tnef(
        (2, 0x9002, bytes(14)),
        (2, 0x8010, b"TERMS~1.TXT\0"),
        (2, 0x800F, CLAUSE.encode()),
        (2, 0x9005, tnef_property(FILE_NAME, 0x1F, "terms é.txt\0".encode("utf-16-le"))),
        (2, 0x9002, bytes(14)),
        (2, 0x9005, tnef_property(CONTENT, 0x0D, forwarded)),
    )
    path = write(name, stored(with_winmail(b"See attached", content)))
    assert rows(path, "SELECT attachments FROM t") == [[f"{folder}terms é.txt, {folder}Quote.eml"]]
    assert CLAUSE in query_file(path=path, query="warranty").text
    assert "heron" in text_of(f"{path}/{folder}Quote.eml")


@pytest.mark.parametrize(("plain", "kept"), [(b"Pay 90 75", []), (b"", []), (b"Look at this", ["Look at this"])])
def test_the_formatted_body_in_a_winmail_dat_replaces_only_its_copy(write, plain, kept):
    content = tnef((1, 0x9003, tnef_property(RTF, 0x102, compress(rb"{\rtf1 Pay {\strike 90} 75\par}"))))
    assert text_of(write("a.eml", with_winmail(plain, content))).splitlines()[3:] == [*kept, "Pay [struck out: 90] 75"]


def test_a_damaged_winmail_dat_leaves_the_message_readable(write):
    reply = read_section(path=write("a.eml", with_winmail(b"Hello", tnef((2, 0x800F, bytes(50)))[:-20])))
    assert "Hello" in reply.text and "winmail.dat is damaged" in reply.text


def test_a_list_archive_s_spelling_of_a_sender_is_an_address(write):
    path = write("a.mbox", mailbox(b"From: ana at example.com (Ana Lee)\nSubject: Hi\n\nHi\n"))
    assert rows(path, "SELECT from_address FROM t") == [["ana@example.com"]]
