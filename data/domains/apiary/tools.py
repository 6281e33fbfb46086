"""A made-up beekeeping club: tools with plain annotations that return single values, and a fixed chain."""

from typing import Any, Literal

from pydantic import BaseModel, Field

import labkit

HIVES: dict[str, dict[str, Any]] = {
    "H-11": {"yard": "Sedge Hollow", "frames": 22, "marked": True, "inspected": "2026-04-09"},
    "H-14": {"yard": "Kiln Meadow", "frames": 18, "marked": False, "inspected": "2026-04-21"},
    "H-23": {"yard": "Wrenlow Bank", "frames": 31, "marked": True, "inspected": "2026-03-27"},
    "H-27": {"yard": "Sedge Hollow", "frames": 16, "marked": False, "inspected": "2026-05-02"},
    "H-35": {"yard": "Thistle Gap", "frames": 26, "marked": True, "inspected": "2026-04-14"},
    "H-42": {"yard": "Kiln Meadow", "frames": 20, "marked": True, "inspected": "2026-05-18"},
}
HARVESTS = {
    "H-11": {2023: 19.4, 2024: 24.0, 2025: 28.6},
    "H-14": {2023: 12.7, 2024: 17.3, 2025: 15.1},
    "H-23": {2023: 33.2, 2024: 29.8, 2025: 37.2},
    "H-27": {2023: 8.9, 2024: 13.5, 2025: 21.7},
    "H-35": {2023: 26.1, 2024: 32.0, 2025: 23.4},
    "H-42": {2023: 14.6, 2024: 20.9, 2025: 25.5},
}
YARDS: dict[str, dict[str, Any]] = {
    "Sedge Hollow": {"altitude": 145, "team": "Amber Crew"},
    "Kiln Meadow": {"altitude": 312, "team": "Smoke Ring"},
    "Wrenlow Bank": {"altitude": 268, "team": "Clover Watch"},
    "Thistle Gap": {"altitude": 587, "team": "Wax Guild"},
}


def _find(name: str, among: dict[str, Any]) -> Any:
    for known, record in among.items():
        if known.lower() == name.strip().lower():
            return record
    raise ValueError(f"{name} is unknown. There are: {', '.join(among)}.")


def hive_yard(hive_id: str) -> str:
    """Return the name of the yard where a hive stands."""
    return _find(hive_id, HIVES)["yard"]


def frame_count(hive_id: str) -> int:
    """Return how many frames a hive holds."""
    return _find(hive_id, HIVES)["frames"]


def queen_is_marked(hive_id: str) -> bool:
    """Tell whether the queen of a hive is marked."""
    return _find(hive_id, HIVES)["marked"]


def last_inspection(hive_id: str) -> str:
    """Return the date of a hive's latest inspection, as YYYY-MM-DD."""
    return _find(hive_id, HIVES)["inspected"]


def honey_harvest(hive_id: str, year: int) -> float:
    """Return the kilograms of honey taken from a hive in a whole year."""
    harvests = _find(hive_id, HARVESTS)
    if year not in harvests:
        raise ValueError(f"No harvest is recorded for {year}.")
    return harvests[year]


def yard_altitude(yard: str) -> int:
    """Return a yard's height above sea level in metres."""
    return _find(yard, YARDS)["altitude"]


def yard_team(yard: str) -> str:
    """Return the name of the team that looks after a yard."""
    return _find(yard, YARDS)["team"]


tools = [hive_yard, frame_count, queen_is_marked, last_inspection, honey_harvest, yard_altitude, yard_team]


class Form(BaseModel):
    fact: Literal["yard", "frames", "queen_marked", "last_inspection", "honey", "altitude", "team", "other"]
    names: list[str] = Field(description="The hive ids or yard names in the question, in order")
    years: list[int] = Field(description="The years asked about, if any")
    combine: Literal["none", "sum", "difference", "which_is_more", "which_is_less"]


# Ollama holds the reply to the schema, and does not show the schema to the model.
OPENING = [
    ("system", f"Fill in this form for each question about beehives.\n{Form.model_json_schema()}"),
    ("user", "How many frames has hive X-1?"),
    ("assistant", Form(fact="frames", names=["X-1"], years=[], combine="none").model_dump_json()),
]


def _look_up(fact: str, name: str, year: int) -> Any:
    if fact in ("altitude", "team"):
        yard = hive_yard(name) if name.strip().upper() in HIVES else name
        return yard_altitude(yard) if fact == "altitude" else yard_team(yard)
    if fact == "honey":
        return honey_harvest(name, year)
    of_hive = {"yard": hive_yard, "frames": frame_count, "queen_marked": queen_is_marked}
    return of_hive.get(fact, last_inspection)(name)


def chain(question: str) -> Any:
    """One model call fills the form, then code looks up one fact for each name and combines them."""
    reader = labkit.chat_model().with_structured_output(Form)
    form = Form.model_validate(reader.invoke([*OPENING, ("user", question)]))
    years = form.years if form.fact == "honey" else [0]
    if form.fact == "other" or not form.names or not years:
        return labkit.Refusal("I look up facts about named hives and yards, and harvests by year.")
    try:
        found = [(_look_up(form.fact, name, year), name) for name in form.names for year in years]
    except ValueError as error:
        return labkit.Refusal(str(error))
    values = [value for value, _ in found]
    if len(values) == 1:
        return labkit.Answer(values[0])
    if form.combine in ("which_is_more", "which_is_less"):
        return labkit.Answer((max if form.combine == "which_is_more" else min)(found)[1])
    if form.fact in ("frames", "honey", "altitude"):
        if form.combine == "sum":
            return labkit.Answer(round(sum(values), 2))
        if form.combine == "difference" and len(values) == 2:
            return labkit.Answer(round(abs(values[0] - values[1]), 2))
    return labkit.Refusal("I cannot combine those facts.")
