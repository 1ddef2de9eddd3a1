"""An XMP document whose lists of text can be changed, while all else in it stays."""

from typing import NamedTuple
from xml.dom import minidom
from xml.parsers.expat import ExpatError
from xml.sax.saxutils import escape, quoteattr

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_EMPTY = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{_RDF}">
 </rdf:RDF>
</x:xmpmeta>""".encode()


class Property(NamedTuple):
    """A property that holds a list, with the prefix and kind of list that it usually has."""

    namespace: str
    prefix: str
    name: str
    kind: str = "Bag"


class Xmp:
    """A sidecar's content, or a picture's own XMP packet.

    Raises:
        ValueError: if it is neither empty nor XMP.
    """

    def __init__(self, content: bytes = b"") -> None:
        # Some writers pad with zeros. In UTF-16 the last one is half of a character.
        is_utf16 = b"\0" in content[:4]
        try:
            self._document = minidom.parseString(
                content if is_utf16 else content.strip(b"\0 \t\r\n") or _EMPTY
            )
            self._root = self._document.getElementsByTagNameNS(_RDF, "RDF")[0]
        except (ExpatError, LookupError) as error:
            raise ValueError("not XMP that can be read") from error

    def get(self, property: Property) -> list[str]:
        """Return a property's items. Plain text counts as one."""
        key, texts = (property.namespace, property.name), []
        for description in self._descriptions():
            texts.append(description.getAttributeNS(*key))
            for element in _children(description, *key):
                texts += map(_text, element.getElementsByTagNameNS(_RDF, "li") or [element])
        return [text for text in texts if text.strip()]

    def set(self, property: Property, items: list[str]) -> None:
        """Replace a property's items. With none, it is removed."""
        key = property.namespace, property.name
        for description in self._descriptions():
            if description.hasAttributeNS(*key):
                description.removeAttributeNS(*key)
            for element in _children(description, *key):
                if isinstance(indent := element.previousSibling, minidom.Text):
                    description.removeChild(indent)
                description.removeChild(element)
        if not items:
            return
        if not self._descriptions():
            self._append(self._root, _RDF, "rdf:Description", 2).setAttribute("rdf:about", "")
        name = f"{property.prefix}:{property.name}"
        element = self._append(self._descriptions()[0], property.namespace, name, 3)
        container = self._append(element, _RDF, f"rdf:{property.kind}", 4)
        for item in items:
            text = self._document.createTextNode(item)
            self._append(container, _RDF, "rdf:li", 5).appendChild(text)

    def __bytes__(self) -> bytes:
        nodes = "".join(f"{_serialized(node)}\n" for node in self._document.childNodes)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{nodes}'.encode()

    def _descriptions(self) -> list[minidom.Element]:
        """Only the top ones: those further down are parts of other properties, such as faces."""
        return _children(self._root, _RDF, "Description")

    def _append(
        self, parent: minidom.Element, namespace: str, name: str, depth: int
    ) -> minidom.Element:
        """Add an indented element, which declares its prefix unless that is in scope."""
        element = self._document.createElementNS(namespace, name)
        declaration, scope = f"xmlns:{element.prefix}", parent
        while not scope.hasAttribute(declaration) and isinstance(scope.parentNode, minidom.Element):
            scope = scope.parentNode
        if scope.getAttribute(declaration) != namespace:
            element.setAttribute(declaration, namespace)
        if not isinstance(parent.lastChild, minidom.Text):
            parent.appendChild(self._document.createTextNode("\n" + " " * (depth - 1)))
        for node in (self._document.createTextNode("\n" + " " * depth), element):
            parent.insertBefore(node, parent.lastChild)
        return element


def _children(parent: minidom.Element, namespace: str, name: str) -> list[minidom.Element]:
    found = parent.getElementsByTagNameNS(namespace, name)
    return [element for element in found if element.parentNode is parent]


def _text(element: minidom.Element) -> str:
    return "".join(node.data for node in element.childNodes if isinstance(node, minidom.Text))


def _serialized(node: minidom.Node) -> str:
    """Before Python 3.13, `toxml` would turn the line breaks in an attribute into spaces."""
    if isinstance(node, minidom.Text):
        return escape(node.data, {"\r": "&#13;"})
    if not isinstance(node, minidom.Element):
        return node.toxml()
    attributes = "".join(f" {name}={quoteattr(value)}" for name, value in node.attributes.items())
    content = "".join(map(_serialized, node.childNodes))
    return f"<{node.tagName}{attributes}" + (f">{content}</{node.tagName}>" if content else "/>")
