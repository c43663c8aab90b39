"""XML without entities, which no labelling tool writes and which can expand without bound."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from signstage.datasets.text import read_bytes
from signstage.errors import InputError

LINE = "{signstage}line"


def read_xml(path: Path) -> Element:
    """The root, with lower-case tags that have no namespace, and each element's line under `LINE`."""
    builder, parser = TreeBuilder(), expat.ParserCreate()

    def plain(tag: str) -> str:
        return tag.rpartition(":")[2].lower()

    def refuse_entity(*_: object) -> None:
        raise InputError(
            f"{path}:{parser.CurrentLineNumber}: declares an XML entity; export it again without"
        )

    parser.StartElementHandler = lambda tag, attributes: builder.start(
        plain(tag), attributes | {LINE: str(parser.CurrentLineNumber)}
    )
    parser.EndElementHandler = lambda tag: builder.end(plain(tag))
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(read_bytes(path).lstrip(), True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise InputError(f"{path}:{error.lineno}: not XML in UTF-8 ({reason}); export it again") from None
    except (LookupError, ValueError):
        raise InputError(f"{path}: its encoding is not supported; save it as UTF-8") from None
    return builder.close()


def place_of(element: Element, path: Path) -> str:
    return f"{path}:{element.get(LINE)}"


def text_of(element: Element, child: str) -> str:
    return (element.findtext(child) or "").strip()
