"""Pages to recognise, in several layouts and languages."""

import random
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pymupdf

from tiny_context_fixtures.scans import A4, typeset

_ENGLISH = (Path(__file__).parent.parent / "samples" / "english.txt").read_text("utf-8").split("\n\n")
_CLAUSES = {
    "German": "Der Mieter zahlt spätestens am dritten Werktag eine Kaution von 1.450,00 € auf das Konto der "
    "Vermieterin. Schäden an Türen, Fußböden und Heizkörpern sind unverzüglich zu melden. Die Kündigung bedarf der "
    "Schriftform und muss drei Monate vor dem gewünschten Auszug zugehen. Größere Umbauten, Änderungen am Grundriss "
    "und die Überlassung an Dritte sind ohne Erlaubnis nicht zulässig. Über die Nebenkosten wird jährlich abgerechnet.",
    "French": "Le locataire verse un dépôt de garantie de 1 450 euros dès la remise des clés. Les dégâts causés aux "
    "fenêtres, au plancher ou à la chaudière doivent être signalés sans délai. Le congé est donné par écrit, trois "
    "mois avant le départ prévu. Aucune transformation ne sera réalisée sans un accord préalable, même à ses frais. "
    "Les charges sont régularisées chaque année en août, et le reçu est envoyé à la dernière adresse connue.",
    "Spanish": "El inquilino abonará una fianza de 1.450 euros el día de la entrega de las llaves. Los daños en "
    "puertas, suelos o calefacción deberán comunicarse sin demora. La rescisión se notificará por escrito con tres "
    "meses de antelación. No se harán obras ni se cederá la vivienda sin autorización de la dueña. Los gastos comunes "
    "se liquidarán cada año, según el último recibo, y el pago se efectuará en un máximo de quince días hábiles.",
    "Polish": "Najemca wpłaca kaucję w wysokości 1450 złotych w dniu przekazania kluczy. Uszkodzenia drzwi, podłóg "
    "i grzejników należy zgłaszać niezwłocznie. Wypowiedzenie wymaga formy pisemnej i musi zostać doręczone trzy "
    "miesiące przed wyprowadzką. Większe przeróbki oraz podnajem są możliwe wyłącznie za zgodą właściciela. Opłaty "
    "za wodę i ciepło rozlicza się raz w roku, a nadwyżkę zwraca się w ciągu pięciu dni roboczych.",
    "Chinese": "承租人应在交付钥匙当日支付押金1450元。门窗、地板或暖气如有损坏，应当立即通知出租人。"
    "解除合同须提前三个月以书面形式提出。未经同意，不得改变房屋结构，也不得转租给第三方。"
    "水电费用每年结算一次，多收的部分在五个工作日内退还。双方发生争议时，应先友好协商解决。",
    "Japanese": "借主は鍵の引き渡しの日に敷金1450円を支払うものとする。扉、床または暖房に損傷があるときは、"
    "直ちに貸主へ連絡しなければならない。解約は退去の三か月前までに書面で申し入れる。"
    "承諾なくリフォームや転貸をしてはならない。光熱費は年に一度精算し、差額は五営業日以内に返還する。",
    "Russian": "Наниматель вносит залог в размере 1450 рублей в день передачи ключей. О повреждениях дверей, пола "
    "и батарей следует сообщать без промедления. Уведомление о расторжении направляется письменно за три месяца до "
    "выезда. Перепланировка и передача жилья третьим лицам без согласия собственника не допускаются. Расходы на воду "
    "и отопление пересчитываются раз в год, а переплата возвращается в течение пяти рабочих дней.",
}


class Original(NamedTuple):
    kind: str
    language: str
    pdf: bytes
    """Of one page."""
    text: str


def _original(kind: str, language: str, pdf: pymupdf.Document) -> Original:
    return Original(kind, language, pdf.tobytes(garbage=1), pdf[0].get_text())


def _ledger() -> str:
    chance = random.Random(16)
    items = ["Freight", "Insurance", "Office rent", "Salaries", "Licences", "Repairs", "Travel", "Interest paid"]
    rows = [
        f"<tr><td>2025-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}</td><td>INV-{chance.randint(1000, 9999)}"
        f"</td><td>{chance.choice(items)}</td><td class=n>{chance.randint(1, 400)}</td>"
        f"<td class=n>{chance.uniform(5, 90_000):,.2f}</td></tr>"
        for _ in range(24)
    ]
    header = "<tr><th>Date</th><th>Invoice</th><th>Item</th><th class=n>Units</th><th class=n>Amount</th></tr>"
    return f"<table style='font: 9pt sans-serif'>{header}{''.join(rows)}</table>"


def generated_pages() -> list[Original]:
    prose = ["".join(f"<p>{each}</p>" for each in _ENGLISH[at : at + 3]) for at in (0, 3)]
    english = {
        "English, 10 pt serif": f"<div style='font: 10pt serif'>{prose[0]}</div>",
        "English, 8 pt sans": f"<div style='font: 8pt sans-serif'>{prose[1]}</div>",
        "A ledger, 9 pt": _ledger(),
    }
    return [
        *(_original(kind, "English", typeset([html], A4)) for kind, html in english.items()),
        *(
            _original(name, name, typeset([f"<p style='font: 10pt serif'>{text}</p>"]))
            for name, text in _CLAUSES.items()
        ),
    ]


def pages_of(paths: Iterable[Path]) -> list[Original]:
    """The middle page of each PDF."""
    originals = []
    for path in paths:
        with pymupdf.open(path) as whole, pymupdf.open() as one:
            one.insert_pdf(whole, from_page=whole.page_count // 2, to_page=whole.page_count // 2, annots=False)
            originals.append(_original("Real pages", "English", one))
    return originals
