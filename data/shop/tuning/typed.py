"""The shop with kinds of names, choices, dates and units."""

from datetime import date
from typing import Annotated, Literal, NewType

from stock import CARRIERS, DEPOTS, ITEMS, ORDERS, find

OrderId = NewType("OrderId", str)
Item = NewType("Item", str)
Depot = NewType("Depot", str)
Carrier = Literal["Redwing", "Slowboat", "Kestrel"]


def contents(order: OrderId) -> Item:
    """What an order holds."""
    return find(order, ORDERS)["item"]


def carrier_for(order: OrderId) -> Carrier:
    """The carrier of an order."""
    return find(order, ORDERS)["carrier"]


def shipped_on(order: OrderId) -> date:
    """When an order was shipped."""
    return find(order, ORDERS)["shipped"]


def item_weight(item: Item) -> Annotated[float, "g"]:
    """The weight of one piece."""
    return find(item, ITEMS)["kg"] * 1000


def max_load(carrier: Carrier) -> Annotated[float, "kg"]:
    """The heaviest parcel that a carrier accepts."""
    return find(carrier, CARRIERS)["max_kg"]


def home_depot(carrier: Carrier) -> Depot:
    """The depot that a carrier works from."""
    return find(carrier, CARRIERS)["depot"]


def distance(depot: Depot) -> Annotated[float, "km"]:
    """How far a depot is from the shop."""
    return find(depot, DEPOTS)["km"]


def van_speed(carrier: Carrier) -> Annotated[float, "km/h"]:
    """The average speed of a carrier's vans."""
    return {"Redwing": 60, "Slowboat": 40, "Kestrel": 90}[carrier]


def quote(
    carrier: Carrier, weight: Annotated[float, "kg"], service: Literal["standard", "express"] = "standard"
) -> Annotated[float, "USD"]:
    """What a carrier charges for a parcel of some weight."""
    return (find(carrier, CARRIERS)["per_box"] + weight / 2) * (2 if service == "express" else 1)


tools = [contents, carrier_for, shipped_on, item_weight, max_load, home_depot, distance, van_speed, quote]
