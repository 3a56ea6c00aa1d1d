"""The small words of each language. They tell which language a text is in, and they say nothing in a question."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

ENGLISH = "english"
NOT_LATIN = ("russian", "greek", "arabic", "persian", "hindi", "hebrew")
COMPOUNDING = frozenset({"german", "dutch", "swedish", "danish", "norwegian", "finnish", "hungarian"})
"""Those that write "notice period" as one word."""

# Named as Snowball names its stemmers, where it has one.
_STOP_WORDS = {
    ENGLISH: """a about also am an and any are as at be been being but by can could did do does doing for from had has
        have having he her him his how i if in into is it its many may me might much must my of on or our s shall she
        should so some such t than that the their them then there these they this those to us was we were what when
        where whether which while who whom whose why will with would you your""",
    "german": """aber als am an auch auf aus bei bin bis da das dass dem den der des die diese diesem diesen dieser
        dieses durch ein eine einem einen einer eines er es für gibt haben hat hatte hatten ich ihr ihre im in ist kann
        können man mit muss nach oder sein seine sich sie sind um und viel viele vom von wann war waren warum was
        welche welchem welchen welcher welches wem wen wenn wer werden wessen wie wir wird wo wodurch wofür woher womit
        worauf wurde wurden zu zum zur über""",
    "french": """a au aux avec c ce ces cet cette combien comment d dans de des doit du elle elles en est et il ils j
        je l la laquelle le lequel les leur leurs lui mais ne nous on ont ou où par peut pour pourquoi qu quand que
        quel quelle quelles quels qui quoi s sa se ses son sont sur t un une vous y à étaient était été être""",
    "spanish": """a al como con cual cuando cuál cuáles cuándo cuánta cuántas cuánto cuántos cómo de del donde dónde el
        en era eran es esta este esto está están fue fueron ha han hay la las le lo los me mi o para pero por puede que
        quien quién quiénes qué se ser son su sus un una y""",
    "portuguese": """a ao aos as com como da das de do dos e ela ele em era essa esse esta este está eu foi foram há
        mas na nas no nos o onde os ou para pela pelo pode por quais qual quando quantas quanto quantos que quem se ser
        seu sua são tem um uma à é""",
    "italian": """a ai al alla alle che chi ci come con cosa cui da dal dalla degli dei del dell della delle di dove e
        ed era gli ha hanno i il in l la le lo ma nei nel nella o per perché può qual quale quali quando quante quanti
        quanto questa questo si sono stata stato su sua sul sulla suo un una uno è""",
    "dutch": """aan als bij dan dat de deze die dit door een en er had hebben heeft het hij hoe hoeveel ik in is je kan
        maar met moet naar of om ook op te tot uit van voor waar waarom wanneer waren was wat welk welke werd wie
        worden wordt ze zich zij zijn""",
    "swedish": """att av blev de dem den denna det detta där efter eller en ett från för hade han har hon hur i jag kan
        med men många när och om på sig sin ska som till vad var varför vem vi vid vilka vilken vilket är""",
    "danish": """af at blev de den denne der det dette efter eller en er et for fra han har havde hun hvad hvem hvilke
        hvilken hvilket hvor hvordan hvorfor hvornår i jeg kan mange med men og om på sig sin skal som til var ved""",
    "norwegian": """at av ble de den denne det dette eller en er et etter for fra hadde han har hun hva hvem hvilke
        hvilken hvilket hvor hvordan hvorfor i jeg kan mange med men når og om på seg sin skal som til var ved å""",
    "finnish": """että he hän ja joka jos jotka kanssa kuin kuinka kuka kun miksi mikä milloin millä minkä missä mistä
        miten mitkä mitä monta mutta myös ne oli olivat olla on ovat se sekä sen tai tämä tämän voi""",
    "hungarian": """a aki amely ami az azt be de egy el ez ezt hogy hogyan hol hány is ki kell lehet meg melyik mennyi
        mi mikor milyen mint mit miért vagy van vannak volt és""",
    "polish": """a ale by był była było były co czy dla dlaczego do gdzie i ile jak jaka jaki jakie jako jest kiedy kto
        która które który lub ma może na o od oraz po przez się są ta ten to w z za ze że""",
    "czech": """a ale by byl byla bylo byly co do i jak jako jaká jaké jaký je jsou k kde kdo kdy kolik která které
        který na nebo o od po pro proč při s se si ten to v ve z za ze že""",
    "romanian": """a acest această al ale au care ce cel cine cu cum când cât câte câți că dar de din după e era este
        fost la lui o pe pentru prin s sau se sunt să un unde unei unui în şi și""",
    "turkish": """ama bir bu da daha de den gibi hangi hangisi ile ise için kadar kaç ki kim kimdir mi mu mü mı nasıl
        ne neden nedir nerede neydi nin nın o olan olarak ve veya ya şu""",
    "indonesian": """adalah akan apa apakah atau bagaimana berapa dalam dan dapat dari dengan di ia ini itu juga kapan
        ke mana mengapa oleh pada sebagai siapa telah tersebut untuk yang""",
    "catalan": """a al als amb aquest aquesta com d de del dels el els en es ha han hi i l la les o on per però quan
        quants que qui quin quina què s seu seva són un una va van és""",
    "vietnamese": """ai bao bị cho các có của để đã đâu đó được gì khi là một nhiêu những nào này sao trong tại từ và
        với ở""",
    "russian": """а бы был была были было в во где для до его ее если же за и из или их к как какая какие каким каких
        какого какое какой каком каков какова когда кто ли на но о об он она они от по почему при с сколько со у чем
        что это""",
    "greek": """ή ήταν από για είναι η θα και με μια να ο οι ποια ποιο ποιοι ποιος ποιες που πού πόσα πόσες πόσο πόσοι
        πότε πώς σε στα στη στην στο στον τα τη την της τι τις το τον του τους των ένα έχει ότι""",
    "arabic": """أن أو أي أين إلى إن التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هذا هذه هل هو هي و""",
    "persian": """آن آیا از است این با برای به بود در را شد شده می و چرا چند چه چگونه چیست کجا کدام که کی یک""",
    "hindi": """इस एक और कब कहाँ का कि कितना कितनी कितने किस किसने की के कैसे को कौन क्या क्यों गया था थी थे ने पर
        में यह लिए वह से है हैं""",
    "hebrew": "או איזה איך איפה אם את גם הוא היא היה זה כי כמה למה מה מי מתי על עם של",
}

UNSPACED_QUESTION_WORDS = (
    "为什么|為什麼|什么时候|什麼時候|什么|什麼|多少|哪些|哪个|哪個|哪里|哪裡|哪|谁|誰|怎么样|怎么|怎麼|怎样|如何|是否|吗|嗎|呢"
    "|ですか|ますか|でしょうか|とは|なぜ|いつ|どこ|どの|どれ|いくら|무엇인가|무엇|언제|어디|누구|어떻게|얼마"
    "|อะไร|เมื่อไหร่|เมื่อไร|เมื่อใด|ที่ไหน|อย่างไร|เท่าไหร่|เท่าไร|เท่าใด|ทำไม|ใคร"
)
"""A pattern for the question words of scripts whose words can't be told apart."""

LIGHT_WORDS = """able about above according actually after again against all almost along already although always among
    another answer anything around ask assume based because become before below besides between both
    briefly calculate case certain come consider contain describe detail determine down due during each
    either else etc even ever every example exactly explain find first follow get give go good happen help
    here however identify include indicate information instead just kind know let like likely list look
    main mainly make mean mention more most need no nor not off often one only other otherwise out over
    overall own particular per please possible primarily provide put question quite rather really refer
    regard relate relevant rely respect say see several show similar since something somewhere specific
    state still summarise summarize take talk tell thing think though through thus too toward type under
    until up upon use useful various versus very via vs want way well within without yet"""
"""English words that frame a question or an instruction more often than they name its subject."""

_ONLY_ENGLISH = frozenset({"the", "and", "of", "with", "that", "are", "is", "to", "this", "you", "from", "it", "we"})
_LEAST_SHARE = 0.08
"""Of a text's words. Prose has several times this many stop words; a table has a few by accident."""


@cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset(_STOP_WORDS.get(language, "").casefold().split())


def _sample(text: str) -> str:
    middle = len(text) // 2
    return text if len(text) < 6_000 else " ".join([text[:2_000], text[middle : middle + 3_000], text[-1_000:]])


def is_english(text: str) -> bool:
    """Of a text in no other known language: it has English's small words, and few letters that English lacks."""
    sample = _sample(text)
    return not has_foreign_letters(sample) and len(_ONLY_ENGLISH.intersection(sample.lower().split())) > (
        len(sample) > 600
    )


def has_foreign_letters(text: str) -> bool:
    return not text.isascii() and sum(map(str.isalpha, re.sub(r"[\0-\x7f]+", "", text))) > len(text) / 25


def language_of(text: str) -> str:
    """Judged on the start, middle and end. English unless another language is evident."""
    words, languages_with = _sample(text).casefold().split(), _languages_by_word()
    small = Counter(filter(languages_with.__contains__, words))
    scores = dict.fromkeys(_STOP_WORDS, 0)
    for word, times in small.items():
        for language in languages_with[word]:
            # Counting each word only a few times keeps one repeated label from deciding.
            scores[language] += min(times, 5)
    if (best := max(scores, key=scores.__getitem__)) == ENGLISH:
        return best
    present = stop_words(best).intersection(small)
    return best if sum(map(small.__getitem__, present)) / len(words) >= _LEAST_SHARE and len(present) > 1 else ENGLISH


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language in _STOP_WORDS:
        for word in stop_words(language):
            languages.setdefault(word, []).append(language)
    return languages


def stop_words_for(words: Iterable[str], languages: Iterable[str]) -> frozenset[str]:
    """For a question: those of the language that explains most of its words, the earliest on a tie."""
    asked = set(words)
    return max(map(stop_words, [*languages, ENGLISH, *NOT_LATIN]), key=lambda stops: len(stops & asked))
