from mail_files import mailbox, message, outlook

from samples import blank_lines, noise, sample_of


def _eml(rows, padding):
    return message("See the table.", html=sample_of("HTML", rows).decode()) + blank_lines(padding).encode()


def _msg(rows, padding):
    return outlook({0x0037: "Plan", 0x1013: sample_of("HTML", rows), 0x8000: noise(padding)})


def _mbox(rows, padding):
    space = blank_lines(padding // len(rows) + 1).encode()
    return mailbox(*(message(text, Subject=f"Task {number}") + space for number, text in rows))


SAMPLES = {"EML": _eml, "MSG": _msg, "mbox": _mbox}
