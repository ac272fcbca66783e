import gzip
import io
import random
import unicodedata
import zipfile

import pytest

from model.errors import InputError
from model.reading import MAX_BYTES, ReadOptions, read
from model.texts import TEXTS

NAMES = "Zoë\nJosé\nRenée\nBjörn\nFrançois\nChloé\nAndré\nJürgen\nSt. John"
PROSE = "The café opened at six, and Renée was there first.\n\n  Nobody came before seven.\n"

FORMS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-le"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "notepad's unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
    "no final line break": lambda text: text.rstrip("\n").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n \n\n".encode(),
    "padded lines": lambda text: text.replace("\n", " \n").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "colour codes": lambda text: f"\x1b[1;31m{text[:3]}\x1b[0m{text[3:]}".encode(),
    "code fence": lambda text: f"```text\n{text.rstrip()}\n```\n".encode(),
}


def text_of(raw, **options):
    return read(raw, ReadOptions(**options)).corpus.text


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("clean", "mode"), [(NAMES, "lines"), (PROSE, "prose")], ids=["l", "p"])
def test_a_file_as_people_save_it_reads_like_the_clean_one(form, clean, mode):
    corpus = read(FORMS[form](clean), ReadOptions(name="file.txt")).corpus
    assert (corpus.text, corpus.mode) == (clean, mode)


@pytest.mark.parametrize(
    ("id", "code_page"),
    [
        ("names-bg", "cp1251"),
        ("names-fr", "cp1252"),
        ("names-de", "cp1252"),
        ("names-el", "cp1253"),
        ("names-tr", "cp1254"),
    ],
)
def test_windows_code_pages_are_read_and_named(id, code_page):
    items = TEXTS[id].source().items()
    text = "\n".join(i for i in items if i.encode(code_page, "ignore").decode(code_page) == i)
    reading = read(text.encode(code_page), ReadOptions())
    assert reading.corpus.text == text
    assert reading.notes[0].startswith("Read as ")


def test_an_accent_far_into_a_file_is_still_read():
    text = "anna\n" * 100_000 + "rené\nzoë\nfrançois"
    assert text_of(text.encode("cp1252")) == text_of(text.encode()) == text


@pytest.mark.parametrize(
    "text",
    [
        "é",
        "Иван\nОльга",
        "محمد\nفاطمة",
        "😀\n👩‍🎨",
        "李\n王芳",
        "<b>\n<s>\n007",
        "BMW\nMZ\nID3",
        "+AGE-",
    ],
)
def test_short_texts_in_any_script_stay_as_they_are(text):
    assert text_of(text.encode(), mode="lines") == text


def test_invisible_codes_are_removed_with_a_note():
    reading = read(b"\xef\xbb\xbfemma\n\xef\xbb\xbfava\n" + b"mia\n" * 99 + b"\0", ReadOptions())
    assert set(reading.corpus.items()) == {"emma", "ava", "mia"}
    assert reading.notes == ["Removed 2 invisible control codes."]


def zipped(inner):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr(inner, "<a/>")
    return content.getvalue()


NOISE = random.Random(0).randbytes(2000)
REFUSED = {
    "a.pdf": (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "a PDF.*paste"),
    "pdf.txt": (b"%PDF-1.7\n" + NOISE, "a PDF.*paste"),
    "a.docx": (zipped("word/document.xml"), "a Word document.*paste"),
    "a.doc": (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(900), "a Word document"),
    "a.xlsx": (zipped("xl/workbook.xml"), "an Excel workbook.*CSV"),
    "a.rtf": (rb"{\rtf1\ansi emma\par ava}", "RTF.*plain text"),
    "a.txt.gz": (gzip.compress(NAMES.encode(), mtime=0), "an archive.*Unpack"),
    "a.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + NOISE, "an image"),
    "a.bin": (b"\1\2" + NOISE, "a binary file.*paste"),
    "empty.txt": (b"", "empty"),
    "blank.txt": (b" \r\n\t\r\n", "empty"),
    "bom.txt": (b"\xef\xbb\xbf", "empty"),
    "bom16.txt": (b"\xff\xfe", "empty"),
    "cut.txt": (NAMES.encode("utf-16")[:-1], "damaged at byte.*save it as UTF-8"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_cause_and_the_way_out(name):
    raw, message = REFUSED[name]
    with pytest.raises(InputError, match=message) as refusal:
        text_of(raw, name=name)
    assert refusal.value.field == "file"


def test_a_file_over_the_limit_is_refused():
    with pytest.raises(InputError, match="over 20 MB"):
        text_of(b"a" * (MAX_BYTES + 1))


def test_an_archive_is_refused_even_when_its_bytes_could_pass_for_text():
    for time in range(0, 2**31, 2**23 + 12_345):  # four bytes of its header
        with pytest.raises(InputError, match="an archive"):
            read(gzip.compress(NAMES.encode(), mtime=time), ReadOptions())
