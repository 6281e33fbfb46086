"""All the Spanish that labkit knows: its figures, its months, and its words in tables and replies."""

import re
import unicodedata

from text_to_num import alpha2digit

from labkit.reading.numbers import MONTH_NUMBERS, MONTHS, read_number

# Parts of the patterns with which other modules read English.
REPLY_MARKERS = {
    "input": "entrada de (?:la )?acci[oó]n",
    "action": "acci[oó]n",
    "answer": "respuesta final",
    "observation": "observaci[oó]n",
    "thought": "pensamiento|pregunta",
}
ANSWER, IS, DOUBT = "respuesta(?: final)?", "es", "pero|sin|ni|o"
REFUSE, NOTHING = "rechazar", "ninguna"
YES_OR_NO = {"sí": True, "si": True, "verdadero": True, "falso": False}
SUMS_UP, BALANCE = "(?:sub)?totales|suma|saldo", "saldo (?:inicial|final|anterior)"
WEEKDAY = re.compile(r"(?i)^(?:lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado|domingo),? ")

_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
_IN_FULL = dict(zip(_MONTHS.split(), MONTHS, strict=True)) | {"setiembre": "september"}
_SHORT = {name[:3]: english for name, english in _IN_FULL.items()}
# A short name counts only before a year, since "mar" and "ago" are also words.
_MONTH = re.compile(
    rf"\b(?:({'|'.join(_IN_FULL)})|({'|'.join(_SHORT)})\.?(?=[ /-](?:del? )?\d\d))(?!\w)"
    r"(?: del?(?= \d{4}))?",
    re.IGNORECASE,
)
_NAMES = {
    "date": "fecha",
    "customer": "cliente",
    "kind": "tipo",
    "description": "descripcion concepto",
    "amount": "importe monto",
    "debit": "debito cargo cargos debe",
    "credit": "credito abono abonos haber",
    "currency": "moneda divisa",
    "question": "pregunta",
    "answer": "respuesta",
    "tools": "herramientas",
    "compound": "compuesta",
    "trap": "trampa",
    "purchase": "compra compra_nacional",
    "foreign_purchase": "compra_en_el_extranjero compra_extranjera compra_internacional",
    "atm_withdrawal": "retiro retirada cajero retiro_en_cajero retirada_en_cajero",
    "transfer": "transferencia",
    "deposit": "deposito ingreso",
    "salary": "nomina salario sueldo",
    "refund": "reembolso devolucion",
    "fee": "comision comisiones",
}
_IN_ENGLISH = {spanish: english for english, names in _NAMES.items() for spanish in names.split()}
_SPANISH = re.compile(
    r"[¿¡]|\b(?:el|l[aeo]s?|del?|al|en|y|es|se|su|sus|mis?|una?|por|para|con|si|hay|más|menos|entre|soy"
    r"|qu[eé]|cu[aá]nt[oa]s?|cu[aá]l|c[oó]mo|d[oó]nde|cuesta|calcula|dime|cliente|tarjeta|cuenta|cajeros?"
    r"|(?:comisi[oó]n|inter[eé]s)(?:es)?|(?:compra|retiro|transferencia|gasto|ingreso|ahorro)s?"
    r"|enero|febrero|marzo|abril|mayo|ju[nl]io|agosto|\w+[mu]bre|l[ií]mite|d[oó]lares)\b"
)
_ENGLISH = re.compile(
    r"\b(?:the|what|how|much|many|did|does|do|is|was|were|of|in|for|my|to|on|at|i|and|fees?|spen[dt]|paid)\b"
)
_NUMBER = re.compile(r"(?<![\w.,/-])\d+(?:[.,]\d+|[ \u00a0\u202f]\d{3}\b)+")
_DOLLARS = re.compile(r"(?i)\$?\b(\d[\d.]*) ?(?:(?:US)?\$(?! ?\d)|d[oó]lar(?:es)?\b|USD\b)")


def is_spanish(text: str) -> bool:
    return len(_SPANISH.findall(text.lower())) > len(_ENGLISH.findall(text.lower()))


def with_english_months(text: str) -> str:
    """As in 15 January 2026, for 15 de enero de 2026."""
    named = _MONTH.sub(lambda month: (_IN_FULL | _SHORT)[(month[1] or month[2]).lower()].title(), text)
    return re.sub(rf"(?i)(?<=\d) de (?=(?:{'|'.join(MONTH_NUMBERS)})\b)", " ", named)


def with_english_figures(text: str) -> str:
    """With months and figures as English writes them: 1.250,50 dólares becomes $1250.50."""

    def with_a_decimal_point(number: re.Match[str]) -> str:
        try:
            return f"{read_number(''.join(number[0].split()), thousands='.'):f}"
        except ValueError:  # Such as a date, 3.1.2026.
            return number[0]

    text = _NUMBER.sub(with_a_decimal_point, with_english_months(text))
    text = re.sub(r"(?i)(?<=\d) ?(?:%|por ciento)", "%", text)
    return _DOLLARS.sub(r"$\1", text)


def with_digits(text: str) -> str:
    return alpha2digit(text, "es", 0)


def english_name(text: str) -> str:
    """A column's or a kind's name, in our spelling: "ATM Withdrawal" and "Retiro" are atm_withdrawal."""
    name = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))
    return _IN_ENGLISH.get(unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode(), name)
