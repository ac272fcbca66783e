"""Whether a text is a list or prose, and the tidying that each gets."""

import re

from model.corpus import BOUNDARY, Mode
from model.reading.wording import count

SAMPLE_LINES = 2_000
CODE = {"py", "js", "ts", "c", "h", "cpp", "java", "go", "rs", "css", "html", "tex"}
CLAUSE_END = re.compile(r"[.,;:!?…{}؟।]['\"”’»]?$")
UNSPACED_CLAUSE = re.compile("[。，、！？]")  # Chinese and Japanese put no spaces between words
STRAY = " \t\u00a0\u2009\u202f\u200b\u3000"  # spaces of all widths


def guess_mode(text: str, extension: str) -> Mode:
    """Prose if over a third of the characters are in lines that read like running text."""
    if extension in CODE:
        return "prose"
    lines = text.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    lines = [line.strip(STRAY) for line in lines]
    running = sum(len(line) for line in lines if _is_running_text(line))
    return "prose" if 3 * running > sum(map(len, lines)) else "lines"


def _is_running_text(line: str) -> bool:
    if len(line) > 70 or UNSPACED_CLAUSE.search(line):
        return True
    words = line.split()
    if all(word[0].isupper() for word in words):  # "Martin Luther King Jr."
        return False
    return len(words) > 6 or (len(words) > 1 and CLAUSE_END.search(line) is not None)


def tidy_list(text: str, notes: list[str]) -> str:
    """One item to a line, with no blank lines and no stray spaces."""
    lines = text.splitlines()
    items = [item for line in lines if (item := line.strip(STRAY))]
    if blank := len(lines) - len(items):
        notes.append(f"Left out {count(blank, 'blank line')}.")
    tidy = re.sub("  +", " ", BOUNDARY.join(items).replace("\u00a0", " "))
    if stray := sum(map(len, lines)) - (len(tidy) - max(0, len(items) - 1)):
        notes.append(f"Removed {count(stray, 'stray space')}.")
    return tidy


def tidy_prose(text: str, notes: list[str]) -> str:
    """The text as it is, without what an editor or a web page adds unseen."""
    if unbreakable := text.count("\u00a0"):
        notes.append(f"Turned {count(unbreakable, 'no-break space')} into ordinary ones.")
        text = text.replace("\u00a0", " ")
    if "\n" not in text:
        return text
    lines = text.split("\n")
    # A few lines that end in a space are the author's, as in Shakespeare. Most lines are padding.
    if 2 * (padded := text.count(" \n")) > sum(map(bool, lines)):
        notes.append(f"Removed the spaces at the end of {count(padded, 'line')}.")
        text = "\n".join(line.rstrip(" ") for line in lines)
    first = len(text) - len(text.lstrip(STRAY + "\n"))
    tidy = text[text.rfind("\n", 0, first) + 1 :].rstrip(STRAY + "\n") + "\n"
    if tidy != text:
        notes.append("Made the text begin at its first line and end with one line break.")
    return tidy
