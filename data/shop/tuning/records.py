"""The shop with tools that give records and lists."""

from dataclasses import dataclass
from datetime import date
from typing import TypedDict

from stock import CARRIERS, DEPOTS, ITEMS, MAKERS, ORDERS, find


class Order(TypedDict):
    item: str
    quantity: int
    carrier: str
    shipped: date


@dataclass
class Item:
    price: float
    kg: float
    stock: int
    maker: str
    fragile: bool


class Carrier(TypedDict):
    per_box: float
    days: int
    max_kg: float
    depot: str


def get_order(order_id: str) -> Order:
    """Look up an order."""
    return find(order_id, ORDERS)


def get_item(name: str) -> Item:
    """Look up an item in the catalogue. The price is in dollars."""
    return Item(**find(name, ITEMS))


def carrier_info(name: str) -> Carrier:
    """A carrier's price per box, days to deliver, weight limit and depot."""
    return find(name, CARRIERS)


def orders_with(carrier: str) -> list[str]:
    """The ids of the orders that a carrier took."""
    find(carrier, CARRIERS)
    return [name for name, order in ORDERS.items() if order["carrier"].lower() == carrier.lower()]


def items_by(maker: str) -> list[str]:
    """The names of the items that a maker supplies."""
    find(maker, MAKERS)
    return [name for name, item in ITEMS.items() if item["maker"].lower() == maker.lower()]


def maker_town(maker: str) -> str:
    """The town where a maker is based."""
    return find(maker, MAKERS)["town"]


def opening_time(depot: str) -> str:
    """When a depot opens, as HH:MM."""
    return find(depot, DEPOTS)["opens"]


tools = [get_order, get_item, carrier_info, orders_with, items_by, maker_town, opening_time]
