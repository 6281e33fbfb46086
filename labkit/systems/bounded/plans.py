"""Turn the model's reply into a syntax tree."""

import ast
import re
from collections.abc import Mapping
from typing import NamedTuple

from labkit.reading.words import stems
from labkit.systems.bounded.signatures import Function, sort_of
from labkit.systems.bounded.values import Fault


class Plan(NamedTuple):
    sort: str  # What the model says that the answer is: a number, a name, a date or yes/no.
    tree: ast.expr

    @property
    def only_looks_up(self) -> bool:
        """Of a plan that computes or chooses, the model doubts right ones as much as wrong ones."""
        steps = (ast.BinOp, ast.Compare, ast.IfExp)
        return not any(
            isinstance(one, steps) or getattr(one, "arg", "") == "key" for one in ast.walk(self.tree)
        )

    def constants[Type](self, wanted: type[Type]) -> list[Type]:
        found = (node.value for node in ast.walk(self.tree) if isinstance(node, ast.Constant))
        return [one for one in found if isinstance(one, wanted) and not isinstance(one, bool)]


def read_plan(reply: str, question: str, functions: Mapping[str, Function]) -> Plan:
    """A small model often leaves the quotes off a name of the question. They are put back."""
    label = re.match(r"([\w/]+): ", text := reply.strip("` \n"))
    text = text[label.end() :] if label else text
    for name in re.findall(r"\b[^\W\d]\w*(?:-\w+)*-\d\w*", question):
        text = re.sub(rf"""(?i)("[^"]*"|'[^']*')|\b{name}\b""", lambda one: one[1] or f'"{one[0]}"', text)
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError, ValueError:
        raise Fault("the plan is not one Python expression") from None
    known = {*functions}
    for node in ast.walk(tree):
        match node:
            # The prompt may show a lone parameter under a more telling name than its own.
            case ast.Call(ast.Name(name), [], [only]) if (
                name in functions and len(functions[name].parameters) == 1
            ):
                node.args, node.keywords = [only.value], []
            case ast.Call(ast.Name(name)) | ast.keyword("key", ast.Name(name)) | ast.arg(name):
                known.add(name)
            case ast.comprehension(ast.Name(name)):
                known.add(name)

    class Quoter(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            is_a_name = node.id not in known and set(stems(node.id)) <= set(stems(question))
            return ast.Constant(node.id.replace("_", " ")) if is_a_name else node

    sort, body = label[1] if label else "", Quoter().visit(tree).body
    if sort in functions:  # As in "distance: ...".
        sort = sort_of(functions[sort].returns)
    match body:
        # Asked which is cheapest, it often plans the lowest price. The sort says that the item is meant.
        case ast.Call(
            ast.Name("min" | "max") as pick, [ast.GeneratorExp(ast.Call() as size, [loop])], []
        ) if sort == "name":
            item, items = ast.unparse(loop.target), ast.unparse(ast.ListComp(loop.target, [loop]))
            body = ast.parse(f"{pick.id}({items}, key=lambda {item}: {ast.unparse(size)})", mode="eval").body
    return Plan(sort, body)
