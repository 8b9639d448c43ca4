"""A pretend hotel chain. A real one would be called here, with `key` as its idempotency key."""

import hashlib

NIGHTLY_RATE = 800


def book(hotel_name: str, nights: int, guest: str, key: str) -> dict[str, object]:
    # The same key gives the same booking, as it would with a real service.
    reference = "H-" + hashlib.sha256(key.encode()).hexdigest()[:6].upper()
    return {"reference": reference, "hotel": hotel_name, "guest": guest, "total": nights * NIGHTLY_RATE}


def cancel(reference: str) -> str:
    return f"Cancelled {reference}"
