"""Counting how often something happens."""

import functools
from typing import Any


def within(times: int, seconds: int, *key: str) -> bool:
    """Count once under `key`. Whether that makes at most `times` in this window of `seconds`."""
    from limits import RateLimitItemPerSecond  # only a class needs it, and it is slow to import

    return bool(_limiter().hit(RateLimitItemPerSecond(times, seconds), *key))


@functools.cache
def _limiter() -> Any:
    from limits.storage import MemoryStorage
    from limits.strategies import FixedWindowRateLimiter

    return FixedWindowRateLimiter(MemoryStorage())
