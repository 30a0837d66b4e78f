"""The one reader of XML. It reads nothing but the file, and expands no entities."""

import codecs
import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from graphpipe.errors import InputError
from graphpipe.formats.files import File, opened

BYTE_ORDER_MARKS = {
    "utf-8-sig": (codecs.BOM_UTF8,),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),  # first, as one starts like UTF-16's
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")
DTD_REFERENCE = re.compile(r"<!DOCTYPE[^<>\[]*>")


def read_xml(file: File) -> Element:
    """The root element. Tags are in lower case, and without their prefixes."""

    def refuse_definitions(*_: object) -> None:
        raise InputError(
            f"{file.name} has definitions in its DOCTYPE, which are never expanded. "
            "Remove them, and write out any entities."
        )

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse_definitions
    parser.StartElementHandler = lambda tag, values: builder.start(_plain(tag), values)
    parser.EndElementHandler = lambda tag: builder.end(_plain(tag))
    parser.CharacterDataHandler = builder.data
    # While a DTD is named, expat takes unknown entities to be defined there, and drops them.
    text = DTD_REFERENCE.sub(lambda found: re.sub(".", " ", found[0]), _text_of(file), count=1)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"{file.name} is not XML ({error}); mend it or fetch it again") from None
    return builder.close()


def _text_of(file: File) -> str:
    with opened(file) as stored:
        content = stored.read()
    marked = (name for name, marks in BYTE_ORDER_MARKS.items() if content.startswith(marks))
    declared = DECLARED_ENCODING.match(content)
    encoding = next(marked, declared[1].decode() if declared else "UTF-8")
    try:
        return content.decode(encoding)
    except (LookupError, UnicodeError):
        raise InputError(
            f"{file.name} cannot be read as {encoding}; name its encoding in its first line, "
            'as in <?xml version="1.0" encoding="ISO-8859-1"?>'
        ) from None


def _plain(tag: str) -> str:
    return tag.rpartition(":")[2].lower()
