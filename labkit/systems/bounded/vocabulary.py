"""Everyday words for the bank's terms. A wording that is missing here is left to the model."""

import re

_KINDS = {
    "purchase": r"domestic|at home|\blocal",
    "foreign_purchase": r"foreign|abroad|overseas|international",
    "atm_withdrawal": r"\batms?\b|withdr[ae]w|cash ?(?:machine|point)|(?:took|tak\w+|drew) (?:\w+ )?out",
    "transfer": r"transfer|\bsen[dt]\b(?! (?:another|you|a new))|sending|\bwir(?:e|ing)",
    "deposit": (
        r"deposit|pa(?:id|ying) (?:\w+ )?in(?:to)?\b(?! (?:\w+ ){0,2}(?:fee|charge|total"
        r"|all))|c[ao]me in|income"
    ),
}
LOOK_UPS = {
    "count": r"how many|how often|number of|\bcount\b",
    "average": r"\baverage|\bmean\b",
    "largest": r"largest|biggest|highest|most expensive|priciest",
    "smallest": r"smallest|lowest|cheapest|least expensive",
    "fees": r"\bfees?\b|charge[sd]?\b|commission",
    "cashback": r"cash[ -]?back|\breward",
    "rule": r"\blimit\b|\binterest\b|\bsavings?\b",
}
ON_TOP = (
    r"includ|\bplus (?:the|any|its)\b|with (?:\S+ ){0,2}fees?\b|fees? and all|balance|worth|end up|grow to"
)
COMPARISON = (
    r"\b(?:than|differ|exceed|chang|compar|versus|vs\b|gap|r[io]se|f[ae]ll|gr[eo]w"
    r"|increas|decreas|drop|ratio)"
)
LESS = r"\b(?:less|fewer|lower|smaller|cheaper|short|f[ae]ll|drop|decreas|down)"
# Without one of these, a question with no figure in it asks for a single look-up.
COMBINES = (
    rf"{COMPARISON}|{ON_TOP}|{LESS}|per ?cent(?:age)? of|\b(?:and|plus|minus|left|remain\w*|net|after|more|share|per|each"
    r"|exclud\w+|without|except|not|if|would|twice|double|half|both|together|combined"
    r"|limit|interest|spen[dt] in (?:all|total))\b"
)

# In a rule: the words of a charge, and those of a figure that is not one.
PRICE = {
    "fees": r"\bfees?\b|charge|\bcosts?\b|commission|billed|\bfree\b",
    "cashback": r"cash[ -]?back|reward|\bearns?\b|rebate|(?:give|get|pay)s? (?:you )?back",
}
NOT_A_PRICE = r"limit|minimum|maximum|\bcap|more than|at least|up to|interest"
SERVICE = (
    r"\b(?:cancel|recall|stop|revers|undo|trac[ei]|speed)\w* (?:an?|the"
    r"|my) (?:\w+ )?(?:transfer|payment|purchase|withdrawal|deposit)"
)
SPECIAL_CASE = SERVICE + r"|return|declin|\bfail|\blate\b|express|urgent|after|first|other bank|\bif\b"
NOTHING = r"\b(?:no|none|nothing|not|never|free)\b"


def mentions(text: str, words: str) -> bool:
    return bool(re.search(words, text.lower()))


def kinds_named(text: str) -> list[str]:
    return [kind for kind, words in _KINDS.items() if mentions(text, words)]


def in_words(kind: str) -> str:
    return "domestic purchase" if kind == "purchase" else kind.replace("_", " ").replace("atm", "ATM")
