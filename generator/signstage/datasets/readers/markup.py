"""XML without entities, which no labelling tool writes and which can expand without bound."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from signstage.errors import InputError
from signstage.reading import MAX_DATA_BYTES, read_bytes

MAX_DEPTH = 64
LINE = "{signstage}line"


def read_xml(path: Path, max_bytes: int = MAX_DATA_BYTES) -> Element:
    """The root, with lower-case tags that have no namespace, and each element's line under `LINE`."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    opened: list[Element] = []

    def plain(tag: str) -> str:
        return tag.rpartition(":")[2].lower()

    def refuse_entity(*_: object) -> None:
        raise InputError(
            f"{path}:{parser.CurrentLineNumber}: declares an XML entity; export it again without"
        )

    def start(tag: str, attributes: dict[str, str]) -> None:
        opened.append(builder.start(plain(tag), attributes | {LINE: str(parser.CurrentLineNumber)}))
        if len(opened) > MAX_DEPTH:
            raise InputError(
                f"{place_of(opened[-1], path)}: nested more than {MAX_DEPTH} deep; is this the right file?"
            )

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(opened.pop().tag)
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(read_bytes(path, max_bytes).lstrip(), True)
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
