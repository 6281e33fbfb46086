"""A made-up fleet of survey drones: tools with kinds of names, units and dates, and a fixed chain."""

from datetime import date
from typing import Annotated, Any, Literal, NewType

from pydantic import BaseModel, Field

import labkit

Drone = NewType("Drone", str)
Airfield = NewType("Airfield", str)
Battery = Literal["standard", "extended"]

DRONES: dict[str, dict[str, Any]] = {
    "Pipit": {"home": "Norcombe Flats", "mass": 3.4, "speed": 54.0, "serviced": date(2026, 2, 17)},
    "Gannet": {"home": "Skerry Point", "mass": 11.8, "speed": 72.0, "serviced": date(2026, 4, 23)},
    "Dunlin": {"home": "Oxmere", "mass": 5.65, "speed": 48.0, "serviced": date(2026, 3, 9)},
    "Shrike": {"home": "Tolvan Ridge", "mass": 7.2, "speed": 90.0, "serviced": date(2026, 5, 28)},
    "Avocet": {"home": "Oxmere", "mass": 9.1, "speed": 63.0, "serviced": date(2026, 1, 26)},
}
MINUTES = {
    "Pipit": {"standard": 26.0, "extended": 41.0},
    "Gannet": {"standard": 55.0, "extended": 85.0},
    "Dunlin": {"standard": 34.0, "extended": 58.0},
    "Shrike": {"standard": 22.0, "extended": 37.0},
    "Avocet": {"standard": 47.0, "extended": 69.0},
}
DISTANCES = {
    "Norcombe Flats": {"Norcombe Flats": 0.0, "Skerry Point": 43.5, "Oxmere": 18.6, "Tolvan Ridge": 61.2},
    "Skerry Point": {"Norcombe Flats": 43.5, "Skerry Point": 0.0, "Oxmere": 29.4, "Tolvan Ridge": 78.0},
    "Oxmere": {"Norcombe Flats": 18.6, "Skerry Point": 29.4, "Oxmere": 0.0, "Tolvan Ridge": 52.8},
    "Tolvan Ridge": {"Norcombe Flats": 61.2, "Skerry Point": 78.0, "Oxmere": 52.8, "Tolvan Ridge": 0.0},
}
DAYS = [date(2026, 6, day) for day in range(15, 20)]
WINDS = {
    "Norcombe Flats": [4.2, 6.8, 3.1, 5.5, 7.4],
    "Skerry Point": [9.6, 12.3, 8.7, 14.1, 10.9],
    "Oxmere": [2.9, 5.2, 7.9, 4.6, 3.8],
    "Tolvan Ridge": [11.4, 7.7, 13.2, 9.3, 6.1],
}


def _known(name: str, among: dict[str, Any]) -> str:
    for known in among:
        if known.lower() == name.strip().lower():
            return known
    raise ValueError(f"{name} is unknown. There are: {', '.join(among)}.")


def home_airfield(drone: Drone) -> Airfield:
    """Get the airfield where a drone is based."""
    return Airfield(DRONES[_known(drone, DRONES)]["home"])


def takeoff_mass(drone: Drone) -> Annotated[float, "kg"]:
    """Get the mass of a drone when it is ready to fly."""
    return DRONES[_known(drone, DRONES)]["mass"]


def cruise_speed(drone: Drone) -> Annotated[float, "km/h"]:
    """Get a drone's cruising speed in still air."""
    return DRONES[_known(drone, DRONES)]["speed"]


def flight_time(drone: Drone, battery: Battery) -> Annotated[float, "min"]:
    """Get how long a drone can fly on one full battery of the given type."""
    minutes = MINUTES[_known(drone, MINUTES)]
    return minutes[_known(battery, minutes)]


def last_service(drone: Drone) -> date:
    """Get the day on which a drone was last serviced."""
    return DRONES[_known(drone, DRONES)]["serviced"]


def distance(origin: Airfield, destination: Airfield) -> Annotated[float, "km"]:
    """Get the straight-line distance between two airfields."""
    return DISTANCES[_known(origin, DISTANCES)][_known(destination, DISTANCES)]


def peak_wind(airfield: Airfield, day: date) -> Annotated[float, "m/s"]:
    """Get the highest wind speed measured at an airfield on a day."""
    winds = WINDS[_known(airfield, WINDS)]
    if day not in DAYS:
        raise ValueError(f"No wind is recorded for {day}. Records run from {DAYS[0]} to {DAYS[-1]}.")
    return winds[DAYS.index(day)]


tools = [home_airfield, takeoff_mass, cruise_speed, flight_time, last_service, distance, peak_wind]


class Form(BaseModel):
    fact: Literal["home", "mass", "speed", "flight_time", "last_service", "distance", "wind", "other"]
    names: list[str] = Field(description="The drones and airfields in the question, in order")
    battery: Battery | None
    day: str | None = Field(description="The day asked about, as YYYY-MM-DD")
    combine: Literal["none", "sum", "difference", "which_is_more", "which_is_less"]


def _airfield(name: str) -> Airfield:
    return home_airfield(Drone(name)) if name.strip().title() in DRONES else Airfield(name)


# Ollama holds the reply to the schema, and does not show the schema to the model.
OPENING = [
    ("system", f"Fill in this form for each question about survey drones.\n{Form.model_json_schema()}"),
    ("user", "How fast does Zed fly?"),
    (
        "assistant",
        Form(fact="speed", names=["Zed"], battery=None, day=None, combine="none").model_dump_json(),
    ),
]


def _look_up(form: Form, name: str) -> Any:
    if form.fact == "wind":
        return peak_wind(_airfield(name), date.fromisoformat(form.day or ""))
    if form.fact == "flight_time":
        return flight_time(Drone(name), form.battery or "standard")
    of_drone = {"home": home_airfield, "mass": takeoff_mass, "speed": cruise_speed}
    return of_drone.get(form.fact, last_service)(Drone(name))


def chain(question: str) -> Any:
    """One model call fills the form, then code looks up one fact for each name and combines them."""
    reader = labkit.chat_model().with_structured_output(Form)
    form = Form.model_validate(reader.invoke([*OPENING, ("user", question)]))
    if form.fact == "other" or not form.names or (form.fact == "distance" and len(form.names) != 2):
        return labkit.Refusal("I look up facts about named drones and airfields.")
    try:
        if form.fact == "distance":
            return labkit.Answer(distance(*map(_airfield, form.names)))
        found = [(_look_up(form, name), name) for name in form.names]
    except ValueError as error:
        return labkit.Refusal(str(error))
    values = [value for value, _ in found]
    if len(values) == 1:
        return labkit.Answer(values[0])
    if form.combine in ("which_is_more", "which_is_less"):
        return labkit.Answer((max if form.combine == "which_is_more" else min)(found)[1])
    if form.combine == "sum" and isinstance(values[0], float):
        return labkit.Answer(round(sum(values), 2))
    if form.combine == "difference" and len(values) == 2 and form.fact != "home":
        gap = abs(values[0] - values[1])
        return labkit.Answer(gap.days if form.fact == "last_service" else round(gap, 2))
    return labkit.Refusal("I cannot combine those facts.")
