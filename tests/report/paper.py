import html
import io
import re

from pypdf import PdfReader


def pages_of(pdf):
    """Each page's text, on one line."""
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def text_of(page):
    """The words of an HTML document, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.partition("<body>")[2])).split())
