"""The shop with plain annotations. Each tool gives one value."""

from stock import CARRIERS, ITEMS, MAKERS, ORDERS, find


def price(item: str) -> float:
    """Price of one item, in dollars."""
    return find(item, ITEMS)["price"]


def weight_kg(item: str) -> float:
    """Weight of one item, in kilograms."""
    return find(item, ITEMS)["kg"]


def get_maker(item: str) -> str:
    """The firm that makes an item."""
    return find(item, ITEMS)["maker"]


def lead_time(maker: str) -> int:
    """Days that a maker needs to supply new stock."""
    return find(maker, MAKERS)["lead_days"]


def order_item(order_id: str) -> str:
    """The item in an order, given an id such as 'A-17'."""
    return find(order_id, ORDERS)["item"]


def order_quantity(order_id: str) -> int:
    """How many pieces an order holds."""
    return find(order_id, ORDERS)["quantity"]


def who_ships(order_id: str) -> str:
    """Name of the carrier that took an order."""
    return find(order_id, ORDERS)["carrier"]


def ship_date(order_id: str) -> str:
    """The day an order left the shop, as YYYY-MM-DD."""
    return find(order_id, ORDERS)["shipped"].isoformat()


def shipping_cost(carrier: str, boxes: int) -> float:
    """Dollars that a carrier charges for a number of boxes."""
    return find(carrier, CARRIERS)["per_box"] * boxes


def delivery_days(carrier: str) -> int:
    """Days that a carrier takes to deliver."""
    return find(carrier, CARRIERS)["days"]


tools = [price, weight_kg, get_maker, lead_time, order_item, order_quantity, who_ships, ship_date]
tools += [shipping_cost, delivery_days]
