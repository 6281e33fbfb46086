import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit.tools import calculator
from labkit.tools.arithmetic import calculate

CASES = [
    json.loads(line) for line in (Path(__file__).parent / "cases/calculator.jsonl").read_bytes().splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["input"])
def test_what_models_send(case):
    result = calculator.invoke(case["input"])
    assert result.startswith("Error:") if case["expect"] == "error" else result == str(case["expect"])


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("max(1, 500, 2)", "500"),
        ("max(100,200,300) + pow(2,100) - 2**100", "300"),
        ("sum([100,200,300])", "600"),
        ("round(12.345,2) + min(12.5,300)", "24.85"),
        ("max(3,9,4)", "9"),
        ("(1,500 + 2)", "1502"),
        ("15% of (1,500 + 500)", "300"),
        ("max(1, 2) + 1,000", "1002"),
        ("1.234,50 € * 2", "2469"),
        ("0,125 * 8", "1"),
        ("14 041 000 * 0.15", "2106150"),
        ("3x4", "12"),
        ("91 divided by 2", "45.5"),
        ("10 % 3", "1"),
        ("200 * (1 + 4%)", "208"),
        ("15 percent of 14 million", "2100000"),
        ("8848³", "692684296192"),
        ("12 cubed", "1728"),
        ("-2**2", "-4"),
        ("2^-2", "0.25"),
        ("2^3^2", "512"),
        ("1e3 + 007", "1007"),
        ("sqrt(54756)", "234"),
        ("27 ** (1/3)", "3"),
        ("round(2.665, 2)", "2.67"),
        ("sum([1, 2, 3.5])", "6.5"),
        ("2/3", "0.666666666667"),
        ("`6*7` =", "42"),
        ('expression="6*7"', "42"),
        ('{"expression": "6*7"}', "42"),
        ("2**3000 - (2**1500)**2", "0"),
        ("sqrt(3**200)", str(3**100)),
        ("round(1000 * (1 + 4%/365)**3650, 2)", "1491.79"),
        ("0**0.5 + 0**0 + (-1)**(10**900 + 1)", "0"),
        ("2**100", str(2**100)),
        ("+".join(["1"] * 400), "400"),
    ],
)
def test_other_spellings(expression, expected):
    assert calculate(expression) == expected


@pytest.mark.parametrize(
    "expression",
    [
        "200 + 10%",
        "1,2,3",
        "2 3",
        "1e999999999",
        "round(1, 10**9)",
        "0.5**10**9",
        "10**999 * 10**999",
        "(-8)**0.5",
        "0**-1",
        "0**-0.5",
        "(1 - 1/10**30)**10**900",
        "(1 + 1/10**30)**10**900",
        "max()",
        "sqrt(1, 2)",
        "__import__('os')",
        "(1).real",
        "(" * 400 + "1" + ")" * 400,
        "-" * 999 + "(",
        "1+" * 10_000 + "1",
    ],
    ids=lambda expression: expression[:20],
)
def test_refusals_are_short_and_say_what_to_send(expression):
    result = calculate(expression)
    assert result.startswith("Error:") and "Send" in result and len(result) < 200


@pytest.mark.parametrize(
    "expression",
    ["max(1,200, 950)", "max(950,1,200)", "min($1,200.50, $950)", "round(1,200 * 3%)", "sqrt(1,200)"],
)
def test_a_comma_with_two_readings_is_refused(expression):
    assert calculate(expression).startswith("Error: 1,200 could be one number or two. Write 1200 or 1, 200.")


@pytest.mark.parametrize("power", ["(1+1e-990)**1e992", "pow(1+1e-990, 1e992)", "9**999.5"])
def test_slow_powers_are_refused_before_they_are_worked_out(power):
    assert "more than 200 digits to work out" in calculate("+".join([power] * 45))


def combine(parts):
    (left, a), symbol, (right, b) = parts
    return f"({left}) {symbol} ({right})", {"+": a + b, "-": a - b, "×": a * b}[symbol]


amounts = st.integers(0, 10**9).map(lambda cents: (f"${Decimal(cents) / 100:,.2f}", Fraction(cents, 100)))
sums = st.recursive(
    amounts, lambda inner: st.tuples(inner, st.sampled_from("+-×"), inner).map(combine), max_leaves=6
)


@given(sums)
def test_money_is_exact(pair):
    text, value = pair
    assert Fraction(calculate(text)) == value


@given(st.text(max_size=30) | st.text("0123456789.,%^*/+-()e x", max_size=20))
def test_any_text_gives_a_number_or_an_error(text):
    result = calculate(text)
    assert result.startswith("Error:") or Decimal(result).is_finite()


@given(st.lists(st.sampled_from(["0", "-1", "0.5", "-0.5", "2", "(1/3)", "10**99"]), min_size=2, max_size=4))
def test_any_tower_of_powers_gives_a_number_or_an_error(terms):
    result = calculate("**".join(f"({term})" for term in terms))
    assert result.startswith("Error:") or Decimal(result).is_finite()
