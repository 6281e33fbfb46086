"""A made-up puppet festival: tools that return records, lists and single values, and a fixed chain."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypedDict

from pydantic import BaseModel, Field

import labkit


class Show(TypedDict):
    title: str
    troupe: str
    venue: str
    minutes: int
    minimum_age: int


class Performance(TypedDict):
    date: str
    slot: str
    attendance: int


@dataclass(frozen=True)
class Venue:
    name: str
    seats: int
    district: str
    step_free: bool


SHOWS = {
    "Paper Tide": ("Knot Theatre", "Salt Loft", 45, 6),
    "Moth Parade": ("Tin Thimble", "Rope Hall", 70, 8),
    "Clockwork Orchard": ("Low Lantern", "Pump House", 95, 12),
    "Button Moonrise": ("Tin Thimble", "Salt Loft", 35, 3),
    "Cinder Atlas": ("Felt Engine", "Rope Hall", 80, 14),
    "Velvet Flood": ("Knot Theatre", "Rope Hall", 55, 10),
}
PERFORMANCES = {
    "Paper Tide": [("2026-07-14", "matinee", 71), ("2026-07-16", "evening", 84)],
    "Moth Parade": [
        ("2026-07-13", "evening", 188),
        ("2026-07-15", "matinee", 142),
        ("2026-07-18", "evening", 231),
        ("2026-07-21", "matinee", 119),
    ],
    "Clockwork Orchard": [
        ("2026-07-17", "evening", 126),
        ("2026-07-19", "matinee", 97),
        ("2026-07-23", "evening", 133),
    ],
    "Button Moonrise": [
        ("2026-07-15", "matinee", 66),
        ("2026-07-18", "matinee", 79),
        ("2026-07-20", "matinee", 58),
    ],
    "Cinder Atlas": [("2026-07-22", "evening", 204)],
    "Velvet Flood": [("2026-07-19", "evening", 163), ("2026-07-24", "evening", 177)],
}
VENUES = {
    "Salt Loft": (88, "Old Quay", False),
    "Rope Hall": (240, "Tanners End", True),
    "Pump House": (135, "Weirside", True),
}
TROUPES = {
    "Knot Theatre": ("Brellin", 7),
    "Tin Thimble": ("Osk Harbour", 4),
    "Low Lantern": ("Varrowby", 11),
    "Felt Engine": ("Quennick", 9),
}


def _known(name: str, among: dict[str, Any]) -> str:
    for known in among:
        if known.lower() == name.strip().lower():
            return known
    raise ValueError(f"{name} is unknown. There are: {', '.join(among)}.")


def get_show(title: str) -> Show:
    """Look up a show's troupe, venue, running time in minutes and minimum age."""
    title = _known(title, SHOWS)
    troupe, venue, minutes, minimum_age = SHOWS[title]
    return Show(title=title, troupe=troupe, venue=venue, minutes=minutes, minimum_age=minimum_age)


def get_venue(name: str) -> Venue:
    """Look up a venue's number of seats, its district and whether it has step-free access."""
    name = _known(name, VENUES)
    return Venue(name, *VENUES[name])


def list_performances(title: str) -> list[Performance]:
    """List a show's performances, each with its date, slot (matinee or evening) and attendance."""
    rows = PERFORMANCES[_known(title, PERFORMANCES)]
    return [Performance(date=day, slot=slot, attendance=attendance) for day, slot, attendance in rows]


def list_shows(venue: str) -> list[str]:
    """List the titles of the shows staged at a venue."""
    venue = _known(venue, VENUES)
    return [title for title in SHOWS if get_show(title)["venue"] == venue]


def troupe_town(troupe: str) -> str:
    """Look up the town that a troupe comes from."""
    return TROUPES[_known(troupe, TROUPES)][0]


def troupe_size(troupe: str) -> int:
    """Look up how many members a troupe has."""
    return TROUPES[_known(troupe, TROUPES)][1]


tools = [get_show, get_venue, list_performances, list_shows, troupe_town, troupe_size]


class Form(BaseModel):
    fact: Literal[
        "troupe",
        "venue",
        "minutes",
        "minimum_age",
        "seats",
        "district",
        "step_free",
        "show_count",
        "town",
        "members",
        "performance_count",
        "total_attendance",
        "first_date",
        "last_date",
        "other",
    ]
    names: list[str] = Field(description="The shows, venues or troupes in the question, in order")
    combine: Literal["none", "sum", "difference", "which_is_more", "which_is_less"]


# Ollama holds the reply to the schema, and does not show the schema to the model.
OPENING = [
    ("system", f"Fill in this form for each question about a puppet festival.\n{Form.model_json_schema()}"),
    ("user", "How long is Zed?"),
    ("assistant", Form(fact="minutes", names=["Zed"], combine="none").model_dump_json()),
]


def _look_up(fact: str, name: str) -> Any:
    is_show = name.strip().title() in SHOWS
    if fact in ("seats", "district", "step_free", "show_count"):
        venue = get_show(name)["venue"] if is_show else name
        return len(list_shows(venue)) if fact == "show_count" else asdict(get_venue(venue))[fact]
    if fact in ("town", "members"):
        troupe = get_show(name)["troupe"] if is_show else name
        return troupe_town(troupe) if fact == "town" else troupe_size(troupe)
    rows = list_performances(name)
    return {
        **get_show(name),
        "performance_count": len(rows),
        "total_attendance": sum(row["attendance"] for row in rows),
        "first_date": rows[0]["date"],
        "last_date": rows[-1]["date"],
    }[fact]


def chain(question: str) -> Any:
    """One model call fills the form, then code looks up one fact for each name and combines them."""
    reader = labkit.chat_model().with_structured_output(Form)
    form = Form.model_validate(reader.invoke([*OPENING, ("user", question)]))
    if form.fact == "other" or not form.names:
        return labkit.Refusal("I look up facts about named shows, venues and troupes.")
    try:
        found = [(_look_up(form.fact, name), name) for name in form.names]
    except ValueError as error:
        return labkit.Refusal(str(error))
    values = [value for value, _ in found]
    if len(values) == 1:
        return labkit.Answer(values[0])
    if form.combine in ("which_is_more", "which_is_less"):
        return labkit.Answer((max if form.combine == "which_is_more" else min)(found)[1])
    if form.combine == "sum" and type(values[0]) is int:
        return labkit.Answer(sum(values))
    if form.combine == "difference" and type(values[0]) is int and len(values) == 2:
        return labkit.Answer(abs(values[0] - values[1]))
    return labkit.Refusal("I cannot combine those facts.")
