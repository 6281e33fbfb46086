"""A made-up lamp shop: four tools and a fixed chain, as an example for `labkit bench --tools`."""

from datetime import date
from typing import Any, Literal

from pydantic import BaseModel

import labkit

ITEMS: dict[str, dict[str, Any]] = {
    "desk lamp": {"price": 34.5, "stock": 12, "maker": "Halden Works"},
    "floor lamp": {"price": 89, "stock": 0, "maker": "Brightmoor"},
    "lantern": {"price": 21.25, "stock": 7, "maker": "Tarn & Vale"},
    "bulb": {"price": 3.8, "stock": 140, "maker": "Brightmoor"},
}
ORDERS: dict[str, dict[str, Any]] = {
    "A-17": {"item": "desk lamp", "carrier": "Redwing", "shipped": date(2026, 3, 4)},
    "A-18": {"item": "lantern", "carrier": "Slowboat", "shipped": date(2026, 3, 11)},
    "B-40": {"item": "bulb", "carrier": "Redwing", "shipped": date(2026, 4, 2)},
}
CARRIERS = {"Redwing": {"per box": 6.5, "days": 2}, "Slowboat": {"per box": 2.75, "days": 9}}


def _find(name: str, among: dict[str, Any]) -> Any:
    for known, record in among.items():
        if known.lower() == name.strip().lower():
            return record
    raise ValueError(f"{name} is unknown. There are: {', '.join(among)}.")


def get_item(name: str) -> str:
    """Use for an item's price, stock and maker. Not for orders."""
    return "price ${price:.2f}, {stock} in stock, made by {maker}".format(**_find(name, ITEMS))


def get_order(order_id: str) -> str:
    """Use for an order's item, carrier and date of shipping. Not for prices."""
    return "item {item}, carrier {carrier}, shipped on {shipped}".format(**_find(order_id, ORDERS))


def shipping_cost(carrier: str, boxes: int) -> float:
    """Use for the dollars that a carrier charges for some boxes. Not for an item's price."""
    return _find(carrier, CARRIERS)["per box"] * boxes


def delivery_days(carrier: str) -> int:
    """Use for the days that a carrier takes to deliver. Not for costs."""
    return _find(carrier, CARRIERS)["days"]


tools = [get_item, get_order, shipping_cost, delivery_days]


class Form(BaseModel):
    asks_for: Literal["price", "stock", "maker", "item", "carrier", "shipped", "days", "other"]


def my_chain(question: str) -> Any:
    """Code finds what the question names, and one model call says which fact it asks for."""
    records = ITEMS | ORDERS | CARRIERS
    named = [name for name in records if name.lower() in question.lower()]
    reader = labkit.chat_model().with_structured_output(Form)
    # Ollama holds the reply to the schema, and does not show the schema to the model.
    prompt = f"Which fact does the question ask for? {Form.model_json_schema()}\n{question}"
    fact = Form.model_validate(reader.invoke(prompt)).asks_for
    if len(named) != 1 or fact not in records[named[0]]:
        return labkit.Refusal("I look up one fact about one item, order or carrier.")
    return labkit.Answer(records[named[0]][fact])
