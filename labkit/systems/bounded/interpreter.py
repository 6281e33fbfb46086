"""Work out a plan by walking its syntax tree, and put each step into words. Nothing is ever executed."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from functools import partial, reduce
from typing import Any

lazy import pint

from labkit.errors import CannotAnswer
from labkit.reading.units import size_of, unit_named
from labkit.systems.bounded.hops import Hops
from labkit.systems.bounded.signatures import sort_of
from labkit.systems.bounded.units import Units
from labkit.systems.bounded.values import (
    Fault,
    Name,
    combined,
    has_unit,
    is_prose,
    reduced,
    rounded,
    span_of,
    taken_in,
    worded,
)

type Names = Mapping[str, Any]

MAX_STEPS = 2_000_000  # Loops within loops, over long lists, would take hours.

OPERATORS: dict[type[ast.AST], tuple[Callable[[Any, Any], Any], str]] = {
    ast.Add: (operator.add, "+"),
    ast.Sub: (operator.sub, "−"),
    ast.Mult: (operator.mul, "×"),
    ast.Div: (operator.truediv, "÷"),
    ast.FloorDiv: (operator.floordiv, "÷, rounded down,"),
    ast.Mod: (operator.mod, "modulo"),
    ast.Pow: (math.pow, "to the power of"),
    ast.Eq: (operator.eq, "equal to"),
    ast.NotEq: (operator.ne, "other than"),
    ast.Lt: (operator.lt, "less than"),
    ast.LtE: (operator.le, "at most"),
    ast.Gt: (operator.gt, "more than"),
    ast.GtE: (operator.ge, "at least"),
    ast.In: (lambda part, whole: part in whole, "among"),
    ast.NotIn: (lambda part, whole: part not in whole, "not among"),
}


def _total(items: list[Any]) -> Any:
    return reduce(lambda first, second: combined(first, operator.add, second), items) if items else 0


def _whole(rounding: Callable[[float], int], value: Any) -> int:
    return rounding(size_of(reduced(value)))


def _span(days: Any = 0, **parts: Any) -> pint.Quantity:
    sizes = {unit: one.m_as(unit) if has_unit(one) else one for unit, one in {"days": days, **parts}.items()}
    return span_of(timedelta(**sizes))


def _truth(value: Any) -> bool:
    """`not shipped(order)` would pass for a test, though a date is never false."""
    if not isinstance(value, bool | list):
        raise Fault(f"{worded(value)} is neither yes nor no")
    return bool(value)


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise Fault(f"{worded(value)} is one value, and no list")
    return value


# Each with the words for its result, where that is worth telling.
BUILT_IN: dict[str, tuple[Callable[..., Any], str]] = {
    "sum": (_total, "the sum of"),
    "mean": (lambda items: _total(items) / len(items), "the average of"),
    "len": (len, "the count of"),
    "max": (max, "the greatest of"),
    "min": (min, "the least of"),
    "sorted": (sorted, "the order of"),
    "any": (any, "any of"),
    "all": (all, "all of"),
    "abs": (abs, ""),
    "list": (list, ""),
    "set": (lambda items: list(dict.fromkeys(items)), ""),
    "float": (lambda number: combined(number, operator.mul, 1), ""),
    "round": (rounded, ""),
    "int": (partial(_whole, math.trunc), "the whole part of"),
    "floor": (partial(_whole, math.floor), "rounded down,"),
    "ceil": (partial(_whole, math.ceil), "rounded up,"),
    "sqrt": (math.sqrt, "the root of"),
    "date": (lambda *parts: date(*parts) if parts[1:] else parts[0], ""),
    "datetime": (lambda *parts: datetime(*parts) if parts[3:] else date(*parts), ""),
    "timedelta": (_span, ""),
}


class Interpreter:
    def __init__(self, tools: Hops, units: Units) -> None:
        self._tools, self._units = tools, units
        self._steps = 0
        self.working: list[str] = []  # The steps in words.

    def run(self, plan: ast.expr, question: str) -> Any:
        try:
            result = self._value(plan, {})
            if isinstance(result, list) and len({*map(worded, result)}) == 1:
                result = result[0]
            if is_prose(result):
                result = self._tools.read(result, question)
            # "How much cheaper" asks for the gap, whichever way round the model wrote it.
            if _is_a_gap(plan) and size_of(result) < 0:
                self.working.append(f"so the first is lower by {worded(result := -result)}")
            return self._units.as_asked(reduced(result))
        except pint.DimensionalityError as error:
            raise Fault(f"the plan mixes {error.units1} with {error.units2}") from error
        except ZeroDivisionError as error:
            raise Fault("the plan divides by zero") from error
        except (TypeError, ValueError, ArithmeticError, LookupError, AttributeError, pint.PintError) as error:
            raise Fault("the plan's values do not fit together") from error

    def _value(self, node: ast.expr, names: Names) -> Any:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise Fault(f"it takes more than {MAX_STEPS:,} steps")
        value = partial(self._value, names=names)
        match node:
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                return self._units.attached(number)
            case ast.Constant(constant):
                return taken_in(constant, {})
            case ast.Name(name) if name in names:
                return names[name]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [*map(value, items)]
            case ast.UnaryOp(ast.USub() | ast.Not() as sign, operand):
                return -value(operand) if isinstance(sign, ast.USub) else not _truth(value(operand))
            case ast.BoolOp(joint, parts):
                return (all if isinstance(joint, ast.And) else any)(_truth(value(one)) for one in parts)
            case ast.IfExp(test, first, second):
                return value(first if _truth(value(test)) else second)
            case ast.BinOp(left, symbol, right) if type(symbol) in OPERATORS:
                first, second = value(left), value(right)
                is_a_count = (
                    isinstance(right, ast.Constant) and isinstance(second, int | float) and second > 1
                )
                if is_a_count and isinstance(symbol, ast.Add | ast.Sub) and has_unit(reduced(first)):
                    raise Fault(f"{second:g} is no amount that can go with {worded(first)}")
                return self._operate(first, symbol, second, names)
            case ast.Compare(left, symbols, others) if all(type(one) in OPERATORS for one in symbols):
                sides = self._units.compared([*map(value, [left, *others])])
                return all(
                    map(partial(self._operate, names=names), sides[:-1], symbols, sides[1:], strict=True)
                )
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return [self._value(item, inner) for inner in self._rounds(loops, names)]
            case ast.Lambda(ast.arguments(args=[ast.arg(name)]), body):
                return lambda item: self._value(body, {**names, name: item, "": True})
            case ast.Subscript(items, ast.Slice(first, last, step)):
                return value(items)[slice(*(one and value(one) for one in (first, last, step)))]
            case ast.Attribute(owner, field) | ast.Subscript(owner, ast.Constant(str(field))):
                return self._field(value(owner), field, names)
            case ast.Call(ast.Attribute(owner, "get"), [ast.Constant(str(field)), *_]):
                return self._field(value(owner), field, names)  # With no default: a guess is no answer.
            case ast.Call(ast.Attribute(owner, field), []) if not node.keywords:
                return self._field(value(owner), field, names)
            case ast.Subscript(items, place):
                if is_prose(found := value(items)):
                    raise Fault(f'{ast.unparse(items)} is text, so name the part, as in ["price"]')
                return list.__getitem__(found, value(place))
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("math" | "datetime"), name), given, named):
                options = {str(one.arg): self._option(one, names) for one in named}
                return self._call(name, [*map(value, given)], options, names)
        raise Fault(f"{ast.unparse(node)} is not defined")

    def _option(self, option: ast.keyword, names: Names) -> Any:
        match option:
            case ast.keyword("key", ast.Name(function)):
                return lambda item: self._call(function, [item], {}, names)
        return self._value(option.value, names)

    def _rounds(self, loops: list[ast.comprehension], names: Names) -> Iterator[Names]:
        """The names in each round of the loops. The empty name marks a loop, whose steps are not told."""
        if not loops:
            yield names
            return
        for item in _listed(self._value(loops[0].iter, names)):
            inner = {**names, ast.unparse(loops[0].target): item, "": True}
            if all(_truth(self._value(test, inner)) for test in loops[0].ifs):
                yield from self._rounds(loops[1:], inner)

    def _operate(self, left: Any, symbol: ast.AST, right: Any, names: Names) -> Any:
        function, words = OPERATORS[type(symbol)]
        if isinstance(symbol, ast.In | ast.NotIn) or isinstance(left, list) and isinstance(symbol, ast.Add):
            result = function(left, right)
        elif isinstance(left, list) and isinstance(right, list) and isinstance(symbol, ast.Sub):
            result = [item for item in left if item not in right]
        elif isinstance(left, str) != isinstance(right, str) or isinstance(left, str) and words == "+":
            raise TypeError
        elif isinstance(symbol, ast.Mult | ast.Div) and self._units.only_converts(left, right):
            return left
        elif isinstance(symbol, ast.Mult) and self._units.only_converts(right, left):
            return right
        else:
            result = combined(left, function, right)
        if "" not in names and isinstance(symbol, ast.cmpop):
            self.working.append(
                f"{worded(left)} is {'not ' * (not result)}{words} {worded(right)}".replace("not not ", "")
            )
        elif "" not in names:
            self.working.append(f"{worded(left)} {words} {worded(right)} is {worded(result)}")
        return result

    def _field(self, owner: Any, field: str, names: Names) -> Any:
        if isinstance(owner, date | time) and field in ("year", "month", "day", "hour", "minute"):
            return getattr(owner, field)
        if has_unit(owner) and unit_named(field):  # As in (end - start).days
            return owner.to(unit_named(field))
        return self._call(field, [owner], {}, names)

    def _call(self, name: str, given: list[Any], options: dict[str, Any], names: Names) -> Any:
        tool, only = self._tools.functions.get(name), given[0] if len(given) == 1 else None
        if isinstance(only, dict) and Name(name) in only:
            return only[Name(name)]
        if name in BUILT_IN and not tool and not (name == "date" and isinstance(only, list)):
            return self._built_in(name, given, options, names)
        if (
            given
            and isinstance(given[0], list)
            and not (tool and "list" in map(sort_of, tool.parameters.values()))
        ):
            return [self._call(name, [item, *given[1:]], options, names) for item in given[0]]
        if tool:
            result, steps = self._tools.call(tool, dict(zip(tool.parameters, given, strict=False)) | options)
        else:
            result, steps = self._tools.unlisted(name, None if options else only)
        self.working += steps
        return result

    def _built_in(self, name: str, given: list[Any], options: dict[str, Any], names: Names) -> Any:
        function, words = BUILT_IN[name]
        if name in ("max", "min", "sum", "mean") and (len(given) > 1 or not isinstance(given[0], list)):
            given = [given]
        if name in ("max", "min", "sum", "mean", "len", "sorted"):
            if not _listed(given[0]) and name in ("max", "min", "mean"):
                raise CannotAnswer(f"there is nothing to take {words}")
            if (
                name in ("max", "min", "sorted")
                and "key" not in options
                and isinstance(given[0][0], str | dict)
            ):
                raise Fault(f"{name} needs a key= to compare them by")
        result = function(*given, **options)
        if words and "" not in names:
            self.working.append(f"{words} {worded(given[0])} is {worded(result)}")
        return result


def _is_a_gap(plan: ast.expr) -> bool:
    """Whether it takes one thing's figure from the same figure of another."""
    match plan:
        case ast.BinOp(ast.Call(first), ast.Sub(), ast.Call(second)):
            return ast.unparse(first) == ast.unparse(second)
    return False
