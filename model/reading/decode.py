"""A file's bytes as text, with one kind of line end and one way to write each accent."""

import re
import unicodedata

import chardet
import filetype

from model.errors import InputError
from model.reading.wording import count

MAX_BYTES = 20_000_000
# A terminal's colour codes, NUL padding, DOS's end of file, and byte-order marks of joined files.
INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\0\x1a\ufeff]")

COPY = "Copy its text and paste it here, or save it as plain text (.txt)."
EXPORT = "Save the sheet as CSV, or copy its cells and paste them here."
UNPACK = "Unpack it and choose a text file from inside."
# By filetype's extension: what to call a file, and the way out.
DOCUMENTS = {
    "pdf": ("a PDF", COPY),
    "rtf": ("a rich text (RTF) document", COPY),
    "epub": ("an e-book", COPY),
    "odt": ("an OpenDocument text", COPY),
    "ods": ("an OpenDocument spreadsheet", EXPORT),
    **dict.fromkeys(["doc", "docx"], ("a Word document", COPY)),
    **dict.fromkeys(["ppt", "pptx", "odp"], ("a presentation", COPY)),
    **dict.fromkeys(["xls", "xlsx"], ("an Excel workbook", EXPORT)),
    **dict.fromkeys(["zip", "gz", "bz2", "xz", "7z", "rar", "tar"], ("an archive", UNPACK)),
}
MEDIA = {"image": "an image", "audio": "a sound file", "video": "a video"}


def decode(raw: bytes, extension: str, notes: list[str]) -> str:
    if len(raw) > MAX_BYTES:
        raise InputError(f"This file is over {MAX_BYTES // 10**6} MB. Use a part of it.", "file")
    encoding = chardet.detect(
        raw,
        max_bytes=MAX_BYTES,  # the first accent may be on the last line
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7", "hz"],  # plain ASCII can look like these
        prefer_superset=True,
    )["encoding"]
    # filetype goes by the first few bytes, so alone it would take "BMW" for a bitmap.
    kind = filetype.guess_extension(raw)
    if encoding is None or kind in DOCUMENTS:
        raise _not_text(raw, extension)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"This file looks like {encoding} text but is damaged at byte {error.start:,}. "
            "Open it in an editor and save it as UTF-8.",
            "file",
        ) from error
    if not text.isascii() and not encoding.lower().startswith("utf"):
        notes.append(f"Read as {encoding}. If letters look wrong, save the file as UTF-8.")
    text, removed = INVISIBLE.subn("", text.removeprefix("\ufeff"))
    if removed:
        notes.append(f"Removed {count(removed, 'invisible control code')}.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def _not_text(raw: bytes, extension: str) -> InputError:
    kind = filetype.guess(raw)
    found, family = (kind.extension, kind.mime.split("/")[0]) if kind else (None, "")
    if found in (None, "zip") and extension in DOCUMENTS:  # office files are zip files inside
        found = extension
    other = (MEDIA.get(family, "a binary file"), "Choose a .txt or .csv file, or paste the text.")
    what, way_out = DOCUMENTS.get(found or "", other)
    return InputError(f"This is {what}, not plain text. {way_out}", "file")
