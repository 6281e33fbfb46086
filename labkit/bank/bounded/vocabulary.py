"""Everyday words for the bank's terms. A wording that is missing here is left to the model."""

import re


def _words(*patterns: str) -> str:
    """A pattern for any of these, at the start of a word."""
    return rf"\b(?:{'|'.join(patterns)})"


_KINDS = {
    "purchase": _words("domestic", r"home\b", "local"),
    "foreign_purchase": _words(
        "foreign", "abroad", "overseas", "international", "(?:another|outside the) country"
    ),
    "atm_withdrawal": _words(
        r"atms?\b",
        "withdr[ae]w",
        "cash from an? machine",
        "cash ?(?:machine|point)",
        r"(?:took|tak\w+|dr[ae]w|pull\w*) (?:\w+ )?out",
    ),
    "transfer": _words(
        "transfer", r"sen[dt]\b(?! (?:another|you|me|a new|out a))", "sending", "wir(?:e|ing)"
    ),
    "deposit": _words(
        "deposit",
        r"pa(?:id|ying) (?:\w+ )?in(?:to)?\b(?! (?:\w+ ){0,2}(?:fee|charge|total|all|@))",
        r"c[ao]me in(?:to)?\b",
        "income|pay ?che|payday|wage|salar",
        r"(?:(?<='s )|(?<=my )|(?<=@ )|(?<=the )|^)pay\b(?! (?:in|for|\w+ fee))",
    ),
}
_ONE_OF_THEM = r"(?:\w+ )?(?:transaction|purchase|payment|withdrawal|transfer|deposit)\b"
LOOK_UPS = {
    "count": _words("how many(?! dollars)", "how often", "number of", r"count\b"),
    "average": _words("average"),
    "largest": _words("largest|biggest|highest|most expensive|priciest|dearest"),
    "smallest": _words("smallest|lowest|cheapest|least expensive"),
    "first": _words(f"(?:first|earliest) {_ONE_OF_THEM}"),
    "last": _words(f"(?:last|latest|most recent) {_ONE_OF_THEM}"),
    "fees": _words(
        r"fees?\b",
        r"(?:sur)?charge[sd]?\b",
        "commission",
        r"(?:your|bank's|its) cut",
        r"bank (?:ma[dk]e|take|took|ke[ep]|collect|bill)",
    ),
    "cashback": _words("cash[ -]?back", "reward", "rebate", r"(?:gets?|got|earn\w*|money) back"),
    "rule": _words(
        r"(?:limit|cap|allowance|ceiling|daily max\w*|interest|savings?|saver)\b",
        "replac",
        "lost|stolen|same day",
    ),
}
EVERY_KIND = _words(r"transactions?\b", "(?:all|any|every) (?:kind|type|sort)", r"(?:entries|lines)\b")
OUTGOING = _words(
    "outgoing|outflow|debit(?:s|ed)", r"(?:went|go|gone|going) out", r"le(?:ft|ave) (?:\S+ ){1,2}account"
)
TRANSACTIONS = _words(
    "time|occasion|transaction|payment|purchase|line|entr|row|visit|trip|item|charge|debit|credit|buy|fee|movement"
)

_CHARGE = r"(?:\S+ ){0,3}(?:fees?|charges?|commission|cashback)\b"
LEAVING_OUT = _words(
    r"(?:before|without|exclu\w+|ignor(?:e|ing)|no|not(?: counting| including)?|forget|never mind|skip"
    rf"|(?:leav(?:e|ing)|setting) (?:out|aside)|(?:aside|apart) from|don't (?:count|include|add)) {_CHARGE}",
    r"(?:fees?|charges?) (?:aside|excluded|not included)",
    r"leav(?:e|ing) (?:\S+ ){0,2}fees? (?:out|aside)",
)
_SAVED_UP = r"^(?=.*(?:sav(?:ing|er)|interest))(?!.*\b(?:how much|what|in) interest).*"
ON_TOP = (
    f"{_SAVED_UP}(?:balance|worth|end up|grow to|in the account|be there|(?:will|would|do) i have)|"
    + _words(
        r"includ|on top|all[- ]in\b|counted in|with (?:the )?interest",
        r"(?:plus|counting|add(?:ing)?(?: on| in)?) (?:the|any|its|your)\b",
        f"with {_CHARGE}",
        r"(?:fees?|charges?) (?:and all|(?:\w+ ){0,2}added|tacked|(?:go(?:es)?|is|are) on\b)",
        r"full (?:amount|cost|price)",
    )
)
COMPARISON = _words(
    r"(?:than|versus|vs|gap|ratio|r[io]se|f[ae]ll|gr[eo]w|raise|jump)\b",
    "differ|exceed|chang|compar|increas|decreas|drop",
    r"(?:went|go|gone) (?:up|down)|by how m",
)
LESS = _words("less|fewer|lower|smaller|cheaper|short|f[ae]ll|drop|decreas|down")
TAKES_OFF = f"{COMPARISON}|{LESS}|" + _words(
    r"minus|net\b|deduct|subtract|off\b|remain|(?:is|was) left|more\b|under\b"
)
LEAVES_A_REST = f"{TAKES_OFF}|" + _words(
    r"(?:left|still|already|else|another|after|extra|further|rest|away|owe[sd]?|over|above|below|missing|add)\b"
)
# A ledger has dates, kinds, descriptions and whole amounts in one currency, and nothing else.
NOT_IN_A_LEDGER = _words(
    r"(?:balance|tips?|vat|gross|exchange rate)\b",
    r"(?:before|after|income|sales|in|of|was) tax\b",
    r"in (?:euros|yen|pounds|pesos)\b",
)
A_SHOP = (
    r"\bat (?:the |an? |that )?+(?!(?:shop|store|till|bank|branch|counter|desk|atm|cash|machine|home"
    r"|end|start|beginning|moment|time|same|very|\w+ rate|rate|glance|most|least|total|all|once|any|one"
    r"|local|domestic|merchant|retailer|what|which|this|their|his|her|our|your)s?\b)([a-z]{3,})"
)
MOST, LEAST = (
    _words(r"max|most\b|cap\b|ceiling|limit|no more than|up to"),
    _words(r"minimum|least\b|less than"),
)
NO_FIGURE_ASKED = (
    r"^(?!.*\bhow m).*\b(?:(?:where|who|when) (?:did|does|is|was)|(?:what|which) (?:time|date|day))\b"
)
# Without one of these, a question with no figure in it asks for a single look-up.
COMBINES = "|".join(
    [
        COMPARISON,
        ON_TOP,
        LESS,
        LOOK_UPS["rule"],
        _words(
            r"(?:and|plus|minus|left|net|after|more|share|per(?! the| y?our)|each)\b",
            r"(?:without|except|not|if|would|off|both)\b",
        ),
        _words("remain|exclud|deduct|subtract|twice|double|half|together|combined|per ?cent(?:age)? of"),
    ]
)

# Figures that a question gives in words of another sort. In a question, § stands for a customer.
IMPLIED = {
    _words("half|twice|double|square|average"): ["0.5", "2"],
    _words("cube|triple"): ["3"],
    _words(r"month(?:s|ly)\b", r"(?:a|one|per|each) month\b"): ["12"],
    _words("week"): ["7", "52"],
    r"\d days\b": ["365"],
    r"\b(?:per ?cent(?:age)?|share) of\b.*(?:§|\d)|§.*\b(?:per ?cent|share)": ["100"],
}
# Words that add nothing to "the fee for this kind".
FEE_WORDS = (
    "(?:an|the|of|for|on|per|each|one|single|rate|percentage|fee|charge|price|cost|commission|cashback"
    "|additional|extra|standard|flat|bank|money|cash|machine|purchase|transaction|making|using)s?"
)

# In a rule: the words of a charge, and those of a figure that is not one.
PRICE = {
    "fees": _words(
        r"fees?\b",
        "(?:sur)?charge",
        r"costs?\b",
        "commission",
        r"bill(?:ed)?\b|priced",
        r"(?:free|nothing)\b",
    ),
    "cashback": _words("cash[ -]?back", "reward", r"earns?\b", "rebate", "(?:give|get|pay)s? (?:you )?back"),
}
FEE_ON_A_KIND = f"^(?=.*(?:{'|'.join(_KINDS.values())})).*{PRICE['fees']}"
NOT_A_PRICE = _words("limit|minimum|maximum|cap|more than|at least|up to|interest")
SERVICE = (
    _words("cancel|recall|stop|revers|undo|trac[ei]|speed")
    + r"\w* (?:an?|the|my) (?:\w+ )?(?:transfer|payment|purchase|withdrawal|deposit)"
)
SPECIAL_CASE = SERVICE + "|" + _words(r"return|declin|fail|late\b|express|urgent|after|first|other bank|if\b")
FREE_UNLESS_STATED = {"fees": ["purchase", "deposit"], "cashback": ["foreign_purchase"]}
# The units in which a topic's figure can come. The first match counts.
UNITS = {
    _words("rate|percent|interest|cashback"): ["%"],
    _words(r"fees?\b|price|cost|charge"): ["$", "%"],
    _words(r"time\b|deadline|days\b|period|window|age\b|years\b"): [""],
    _words("limit|maximum|minimum"): ["$"],
}
# A rule with the first words can state only a topic that has the second.
SUBJECTS = {
    _words("disput|challeng|contest"): _words("disput|challeng|contest|complain|claim|report|respon|resol"),
    _words("replac|lost|stolen|missing"): _words("replac|lost|stolen|missing|new|reissu"),
    _words("sav(?:ing|er)"): _words("sav|interest|open"),
}
SYNONYMS = {
    _KINDS["atm_withdrawal"]: "ATM withdrawal cash machine",
    _KINDS["foreign_purchase"]: "foreign abroad overseas international",
    _KINDS["purchase"]: "domestic local home",
    _KINDS["transfer"]: "transfer sending wire",
    PRICE["fees"]: "fee charge cost",
    PRICE["cashback"]: "cashback reward back",
}
NOTHING = _words(r"(?:no|none|nothing|not|never|free)\b")


def mentions(text: str, words: str) -> bool:
    return bool(re.search(words, text.lower()))


def kinds_named(text: str) -> list[str]:
    return [kind for kind, words in _KINDS.items() if mentions(text, words)]


def in_words(kind: str) -> str:
    return "domestic purchase" if kind == "purchase" else kind.replace("_", " ").replace("atm", "ATM")
