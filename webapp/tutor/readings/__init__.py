"""The numbers that a lesson may use. Each is measured when asked for, on the learner's own page.

docs/teaching.md lists them with their docstrings, for those who write lessons.
"""

from webapp.tutor.readings.comparing import Contest, Sweep
from webapp.tutor.readings.count import Count
from webapp.tutor.readings.models import GPT, Bigram, Model
from webapp.tutor.readings.reading import NotYet, Reading

__all__ = ["READINGS", "Model", "NotYet"]

READINGS: dict[str, type[Reading]] = {
    "count": Count,
    "bigram": Bigram,
    "gpt": GPT,
    "sweep": Sweep,
    "contest": Contest,
}
