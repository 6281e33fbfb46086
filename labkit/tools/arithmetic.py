"""Exact arithmetic on text from a model. The text is parsed and walked, never executed."""

import ast
import math
import operator
import re
from collections.abc import Callable
from decimal import Context, Decimal, DecimalException
from fractions import Fraction

from labkit.reading.numbers import SCALES, read_number

MAX_CHARACTERS = 1000
MAX_DIGITS = 1000
MAX_INEXACT_DIGITS = 200  # A power costs about the cube of its digits, and an input can hold a hundred.
_MAX_BITS = math.ceil(MAX_DIGITS * math.log2(10))
_TOO_LARGE = f"the result needs more than {MAX_DIGITS} digits"

_SYMBOLS = str.maketrans(
    {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "²": "**2", "³": "**3", "[": "(", "]": ")"}
    | dict.fromkeys("$€£¥", "")
)
_WORDS = {"of": "*", "x": "*", "times": "*", "plus": "+", "minus": "-", "squared": "**2", "cubed": "**3"}
_PHRASES = {"divided by": "/", "multiplied by": "*", "to the power of": "**", "math.": ""}
_WRAPPING = re.compile(r"""^[\s{'"`]*(?:(?:expression|input)['"]?\s*[=:]|=)?[\s'"`]*|[\s}'"`=?.]+$""")
_TOKEN = re.compile(
    rf"(?P<digits>\.?\d+(?:[.,]\d+)*)(?:e(?P<exponent>[+-]?\d+))?\s*(?P<scale>{'|'.join(SCALES)})?"
    r"(?P<percent>\s*(?:%(?!\s*[\d(.])|percent))?"  # Before another number, % is the remainder.
    r"|(?P<call>(?!(?:of|x|times|plus|minus)\b)[a-z]+\s*\()|(?P<word>[a-z]+)|\*\*|//|\S"
)


def calculate(expression: str) -> str:
    """The value of `expression`, or a short `Error:` that tells the model what to send."""
    try:
        if len(expression) > MAX_CHARACTERS:
            raise ValueError(f"the input is longer than {MAX_CHARACTERS} characters")
        source, values = _as_python(expression)
        return _formatted(_value(ast.parse(source, mode="eval").body, values))
    except ZeroDivisionError:
        cause = "division by zero"
    except SyntaxError, TypeError, RecursionError, MemoryError, DecimalException:
        cause = "that is not arithmetic"
    except ValueError as error:
        cause = str(error)
    return f"Error: {cause}. Send one expression of numbers and + - * / ** ( ), with no words."


def _as_python(expression: str) -> tuple[str, dict[str, Fraction]]:
    """Swap each number for a name (`p…` for a percentage), so that none passes through a float."""
    text = _WRAPPING.sub("", expression.lower().strip()).translate(_SYMBOLS)
    for phrase, symbol in _PHRASES.items():
        text = text.replace(phrase, symbol)
    text = re.sub(r"(?<![\d.,])\d{1,3}(\s\d{3})+\b", lambda spaced: "".join(spaced[0].split()), text)
    parts: list[str] = []
    values: dict[str, Fraction] = {}
    brackets: list[bool] = []  # For each open bracket: does it belong to a function?
    position = checked = 0
    while token := _TOKEN.search(text, position):
        if any(brackets) and "," in (token["digits"] or ""):  # Here a comma separates arguments.
            if token.start() >= checked:
                _check_commas(token)
                checked = token.end()
            token = _TOKEN.search(text, position, text.index(",", token.start())) or token
        position, part = token.end(), token[0]
        if token["digits"]:
            part = f"{'p' if token['percent'] else 'n'}{len(values)}"
            values[part] = _number(token)
        elif token["word"]:
            if part not in _WORDS:
                raise ValueError(f"{part[:30]!r} is not a number")
            part = _WORDS[part]
        elif part.endswith("("):
            brackets.append(bool(token["call"]))
        elif part == ")":
            del brackets[-1:]
        elif part not in ("+", "-", "*", "/", "//", "**", "%", ","):
            raise SyntaxError
        parts.append(part)
    return " ".join(parts), values


def _check_commas(token: re.Match[str]) -> None:
    """Refuse max(1,200, 950). A list with nothing else in it, such as max(100,200,300), is plain enough."""
    before, after = token.string[: token.start()], token.string[token.end() :]
    is_whole_list = re.search(r"(?:max|min|sum|pow)[\s(]+$", before) and after.startswith(")")
    if is_whole_list and re.fullmatch(r"\d+,\d+|\d{3}(?:,\d{3})+", token[0]):
        return
    if found := re.search(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)", token["digits"]):
        raise ValueError(
            f"{found[0]} could be one number or two. Write {found[0].replace(',', '')} or "
            f"{found[0].replace(',', ', ')}"
        )


def _number(token: re.Match[str]) -> Fraction:
    power_of_ten = _power(Fraction(10), Fraction(token["exponent"] or 0))
    scale = Fraction(SCALES.get(token["scale"], 1), 100 if token["percent"] else 1)
    return Fraction(read_number(token["digits"])) * power_of_ten * scale


def _value(node: ast.expr, values: dict[str, Fraction]) -> Fraction:
    match node:
        case ast.Name(name):
            return values[name]
        case ast.Constant(int(exponent)):  # From "squared" and "cubed".
            return Fraction(exponent)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return _value(operand, values) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, symbol, right) if type(symbol) in _OPERATORS:
            first = _value(left, values)
            adds_percentage = isinstance(symbol, ast.Add | ast.Sub) and _is_percentage(right)
            if adds_percentage and first != 1 and not _is_percentage(left):
                raise ValueError("say what the percentage is of, as in 200 + 10% of 200")
            result = Fraction(_OPERATORS[type(symbol)](first, _value(right, values)))
            if _bits(result) > _MAX_BITS:
                raise ValueError(_TOO_LARGE)
            return result
        case ast.Call(ast.Name(name), arguments, []):
            if name not in _FUNCTIONS:
                raise ValueError(f"the only functions are {', '.join(_FUNCTIONS)}")
            if len(arguments) == 1 and isinstance(arguments[0], ast.Tuple):
                arguments = arguments[0].elts
            return Fraction(_FUNCTIONS[name](*(_value(argument, values) for argument in arguments)))
    raise SyntaxError


def _is_percentage(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        return _is_percentage(node.right)
    return isinstance(node, ast.Name) and node.id.startswith("p")


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    """Exact where that is short. A root, or interest over thousands of days, gets 40 spare digits."""
    if base == 0:
        return base ** (1 if exponent > 0 else math.floor(exponent))
    if abs(base) == 1 and exponent.denominator == 1:
        return base ** (exponent.numerator % 2)
    digits = abs(Fraction(Context(prec=20).log10(_decimal(abs(base), 2 * MAX_DIGITS))) * exponent)
    if digits > MAX_DIGITS:  # Checked first: 9**9**9 would take hours.
        raise ValueError(_TOO_LARGE)
    if exponent.denominator == 1 and _bits(base) * abs(exponent) <= _MAX_BITS:
        return base**exponent.numerator
    if base < 0 and exponent.denominator != 1:
        raise ValueError("a negative number has no real root here")
    kept = int(digits) + 40
    working = kept + 10 + len(str(abs(int(exponent))))
    is_quick = exponent == Fraction(1, 2) or exponent.denominator == 1 and abs(exponent) < 10**9
    if working > MAX_INEXACT_DIGITS and not is_quick:
        raise ValueError(f"that power needs more than {MAX_INEXACT_DIGITS} digits to work out")
    result = Context(prec=working).power(_decimal(base, working), _decimal(exponent, working))
    return Fraction(Context(prec=kept).plus(result))


def _round_half_up(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Round as a bank does. Python's own `round` sends a half to the even neighbour."""
    if places.denominator != 1:
        raise TypeError
    scale = _power(Fraction(10), places)
    return math.floor(abs(value) * scale + Fraction(1, 2)) / scale * (1 if value >= 0 else -1)


def _decimal(value: Fraction, digits: int) -> Decimal:
    return Context(prec=digits).divide(value.numerator, value.denominator)


def _formatted(value: Fraction) -> str:
    """Every digit of a whole number or a short decimal; otherwise 12 digits beyond the whole part."""
    whole_digits = len(str(abs(int(value))).lstrip("0"))
    exact = _decimal(value, whole_digits + 20)
    text = f"{exact if exact == value else _decimal(value, whole_digits + 12):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction | int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "abs": abs,
    "max": lambda first, *rest: max((first, *rest)),
    "min": lambda first, *rest: min((first, *rest)),
    "pow": _power,
    "round": _round_half_up,
    "sqrt": lambda value: _power(value, Fraction(1, 2)),
    "sum": lambda *terms: sum(terms),
}
