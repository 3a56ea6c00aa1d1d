"""The words that label a total, an average, or a line of an income statement."""

import re

_WORDS = (
    r"(?:sub|grand|sous|zwischen|gesamt|end)?-?(?:tota(?:ls?|les?|ux|al|lt|is)|summ[ea]|sum|somm[ae]|soma|suma)"
    r"|(?:ins)?gesamt|overall|celkem|spolu|razem|ogółem|összesen|yhteensä|toplam|ukupno|skupaj|i alt|jumlah|tổng"
    r"|итого|всего|разом|всього|общо|σύνολο|المجموع|الإجمالي|סה.כ|कुल|รวม|[合総总總小]計|[合总小]计|합계|소계|총계"
)
"""Written so that Python and DuckDB read it alike."""
TOTAL_LABEL = rf"(?i)(?:^|[ (:_*-])(?:{_WORDS})(?:$|[ \xa0(:)_*.^-])|^\W*all\b|\ball\W*$"
TOTAL = re.compile(TOTAL_LABEL)
BARE_TOTAL = re.compile(rf"(?i)\W*(?:grand |sub)?(?:{_WORDS})\W*")
MEAN = re.compile(r"(?i)(?:(?:\w+ )?(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|平均)|media)\W*")
OPENING_BALANCE = re.compile(
    r"(?i)(?:(?:opening|beginning|starting|previous) balance|anfangs(?:saldo|bestand)|alter (?:saldo|kontostand)"
    r"|solde initial|ancien solde|saldo (?:inicial|iniziale|anterior)|beginsaldo)\W*"
)
CLOSING_BALANCE = re.compile(
    r"(?i)(?:(?:closing|ending|final) balance|end(?:saldo|bestand)|schlusssaldo|neuer (?:saldo|kontostand)"
    r"|solde final|nouveau solde|saldo finale?|eindsaldo)\W*"
)
TURNOVER = re.compile(r"(?i)(?:(?:debit |credit )?turnover|total (?:debits?|credits?))\W*")
PROFIT_LABEL = (
    r"(?i)^\W*(?:total )?(?:(?:gross|operating|net) \(?(?:profit|margin|income|earnings|loss|result)"
    r"|(?:profit|income|earnings|loss)\b.{0,12} (?:before|after|from operations|for the (?:year|period))"
    r"|profit\W*$|ebit(?:da)?\b|roh(?:ertrag|gewinn)|brutto(?:gewinn|ergebnis)|betriebsergebnis|jahresüberschuss"
    r"|marge brute|résultat (?:net|d.exploitation)|(?:utilidad|beneficio|resultado|margen|lucro) (?:brut|net|líquid)"
    r"|utile (?:lordo|netto)|(?:bruto|netto)winst|売上総利益|営業利益|毛利|营业利润|净利润)"
)
"""For DuckDB."""
