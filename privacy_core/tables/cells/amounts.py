"""Numbers that are written with a unit or a currency: 22 mm, $7,181.19, 1.234,50 €."""

import re
from collections.abc import Sequence

_SIGN = r"[$¢£¤¥֏؋৳฿៛\u20a0-\u20c0]"
# Other letters before a number make a code, such as MRN 10234.
_NAME = r"USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|(?:[Kk]r|Rs|S?Fr)\.?"
_CURRENCY = re.compile(rf"[A-Z]{{0,3}}{_SIGN}|{_NAME}")
_AMOUNT = re.compile(
    rf"(?P<sign>[-+(]?)(?:(?P<before>{_CURRENCY.pattern}) ?(?P<later_sign>[-+(]?))?"
    r"(?P<numeral>\d(?:[\d.,'’ ]*\d)?)"
    # Without a space, capitals make a code, such as 12A.
    rf"(?P<after> [^\d\s]\S{{0,11}}|{_CURRENCY.pattern}|[%°µμ円元원]\S{{0,11}}|[a-z][A-Za-z]{{0,5}}(?:/\S+|[²³])?)?\)?"
)
# By the decimal mark. India groups by two digits, but for the last three.
_NUMERALS = {
    mark: re.compile(
        rf"([1-9]\d{{0,2}}([{groupers}]\d{{2,3}})*[{groupers}]\d{{3}}|\d+)([{mark}]\d+)?", re.ASCII
    )
    for mark, groupers in ((".", ", '’"), (",", ". '’"))
}


def bare_amounts(texts: Sequence[str]) -> list[str] | None:
    """A column's texts with each amount as a plain number; None unless they have exactly one unit."""
    found = [_AMOUNT.fullmatch(text) for text in texts]
    units = {_unit(each) for each in found if each} - {""}
    if len(units) != 1:
        return None
    numerals = [each["numeral"] for each in found if each]
    # Where both marks would do, 7.181 kg has decimals, but money has no three of them.
    is_money = any(_CURRENCY.fullmatch(unit.upper()) or _CURRENCY.fullmatch(unit) for unit in units)
    marks = ",." if is_money and any(numeral[-4:-3] == "." for numeral in numerals) else ".,"
    mark = max(marks, key=lambda mark: sum(bool(_NUMERALS[mark].fullmatch(each)) for each in numerals))
    return [
        _plain(each, mark) if each and _NUMERALS[mark].fullmatch(each["numeral"]) else text
        for each, text in zip(found, texts, strict=True)
    ]


def _unit(amount: re.Match[str]) -> str:
    unit = f"{amount['before'] or ''}{amount['after'] or ''}".strip(" )").casefold()
    return unit.removesuffix("s") if len(unit) > 2 else unit


def _plain(amount: re.Match[str], mark: str) -> str:
    number = re.sub(rf"[^\d{mark}]", "", amount["numeral"]).replace(",", ".")
    # Accountants put a negative amount in brackets.
    return f"-{number}" if {amount["sign"], amount["later_sign"]} & {"-", "("} else number
