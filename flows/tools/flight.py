"""A pretend airline that flies the same three times on every route."""

import hashlib

DEPARTURES = {"BL101": "09:00", "BL205": "14:30", "BL309": "21:40"}
LISTED_FARES = {"BL101": 1580, "BL205": 1180, "BL309": 880}
# The last cheap seat on BL309 always sells while the reviewer is thinking.
FINAL_FARES = {**LISTED_FARES, "BL309": 940}


def search(origin: str, destination: str, max_fare: int | None = None) -> list[dict[str, object]]:
    return [
        {"flight": flight, "origin": origin, "destination": destination, "departs": DEPARTURES[flight], "fare": fare}
        for flight, fare in LISTED_FARES.items()
        if max_fare is None or fare <= max_fare
    ]


def fare(flight: str, last_quote: int | None) -> int:
    """The listed fare at first, and the final one from then on."""
    return LISTED_FARES[flight] if last_quote is None else FINAL_FARES[flight]


def book(flight: str, origin: str, destination: str, passenger: str, key: str) -> dict[str, object]:
    # The same key gives the same ticket, so repeating the call is safe.
    ticket = "F-" + hashlib.sha256(key.encode()).hexdigest()[:6].upper()
    return {
        "ticket": ticket,
        "passenger": passenger,
        "route": f"{origin} → {destination}",
        "departs": DEPARTURES[flight],
        "fare": FINAL_FARES[flight],
    }


def cancel(ticket: str) -> str:
    return f"Cancelled {ticket}"
