"""The made-up facts behind the three sets of tools in this folder."""

from datetime import date
from typing import Any

ITEMS: dict[str, dict[str, Any]] = {
    "desk lamp": {"price": 34.5, "kg": 1.4, "stock": 12, "maker": "Halden Works", "fragile": False},
    "floor lamp": {"price": 89.0, "kg": 6.2, "stock": 0, "maker": "Brightmoor", "fragile": True},
    "lantern": {"price": 21.25, "kg": 0.85, "stock": 7, "maker": "Tarn & Vale", "fragile": True},
    "bulb": {"price": 3.8, "kg": 0.06, "stock": 140, "maker": "Brightmoor", "fragile": True},
    "shade": {"price": 12.0, "kg": 0.3, "stock": 31, "maker": "Halden Works", "fragile": False},
}
ORDERS: dict[str, dict[str, Any]] = {
    "A-17": {"item": "desk lamp", "quantity": 3, "carrier": "Redwing", "shipped": date(2026, 3, 4)},
    "A-18": {"item": "lantern", "quantity": 5, "carrier": "Slowboat", "shipped": date(2026, 3, 11)},
    "B-40": {"item": "bulb", "quantity": 48, "carrier": "Redwing", "shipped": date(2026, 4, 2)},
    "B-56": {"item": "floor lamp", "quantity": 2, "carrier": "Kestrel", "shipped": date(2026, 4, 20)},
    "C-03": {"item": "shade", "quantity": 10, "carrier": "Redwing", "shipped": date(2026, 2, 25)},
}
CARRIERS: dict[str, dict[str, Any]] = {
    "Redwing": {"per_box": 6.5, "days": 2, "max_kg": 10, "depot": "Norby"},
    "Slowboat": {"per_box": 2.75, "days": 9, "max_kg": 40, "depot": "Eastwick"},
    "Kestrel": {"per_box": 9.0, "days": 1, "max_kg": 12, "depot": "Norby"},
}
MAKERS: dict[str, dict[str, Any]] = {
    "Halden Works": {"town": "Oskar", "lead_days": 14, "contact": "sales desk"},
    "Brightmoor": {"town": "Pellam", "lead_days": 21, "contact": "trade counter"},
    "Tarn & Vale": {"town": "Quill", "lead_days": 35, "contact": "workshop"},
}
DEPOTS: dict[str, dict[str, Any]] = {
    "Norby": {"km": 45, "opens": "07:30"},
    "Eastwick": {"km": 120, "opens": "09:00"},
}


def find(name: str, among: dict[str, Any]) -> Any:
    for known, record in among.items():
        if known.lower() == name.strip().lower():
            return record
    raise ValueError(f"Unknown name: {name}")
