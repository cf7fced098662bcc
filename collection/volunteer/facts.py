"""What is kept of a device and of a sample besides its ink.

These facts are exported, so only known names with coarse values get through: nothing can carry a
time of day or a name. Anything else is dropped, because no fact is worth refusing the ink for.
"""

from collections.abc import Callable
from typing import Any

SYSTEMS = ("Android", "iPad", "iPhone", "Windows", "macOS", "ChromeOS", "Linux")
BROWSERS = ("Chrome", "Safari", "Firefox", "Edge", "Opera", "Samsung Internet")

Check = Callable[[Any], bool]


def _flag(value: Any) -> bool:
    return type(value) is bool


def _up_to(limit: int) -> Check:
    return lambda value: type(value) in (int, float) and 0 <= value <= limit


def _size(value: Any) -> bool:
    return type(value) is list and len(value) == 2 and all(map(_up_to(20_000), value))


_DEVICE: dict[str, Check] = {
    "pixel_ratio": _up_to(20),
    "screen": _size,
    "coalesced": _flag,
    "dots": _flag,
    "rate": _up_to(10_000),
    "pressure": _flag,
    "tilt": _flag,
}
_DETAILS: dict[str, Check] = {
    "pad": _size,
    "undone": _up_to(100_000),
    "resized": _flag,
    "resumed": _flag,
    "mixed_pointers": _flag,
}


def device_facts(sent: Any) -> dict[str, Any]:
    if not isinstance(sent, dict):
        return {}
    names = [name for name in SYSTEMS if name == sent.get("system")]
    names += [name for name in BROWSERS if name == sent.get("browser")]
    return _known(sent, _DEVICE) | ({"label": " · ".join(names)} if names else {})


def sample_facts(sent: Any) -> dict[str, Any]:
    return _known(sent, _DETAILS) if isinstance(sent, dict) else {}


def _known(sent: dict[str, Any], checks: dict[str, Check]) -> dict[str, Any]:
    return {name: sent[name] for name, check in checks.items() if check(sent.get(name))}
