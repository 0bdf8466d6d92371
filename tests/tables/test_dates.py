import math
from datetime import date

import pytest

from privacy_core.tables.cells.dates import as_days, day_first, is_date

MARCH_14 = (date(2019, 3, 14) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    "text",
    [
        *("2019-03-14", "2019-03-14T09:30:00Z", "20190314", "14/03/2019", "14.3.19", "14. 3. 2019"),
        *("14MAR2019", "March 14th, 2019", "Thursday, March 14, 2019", "2019. 03. 14.", "2019年3月14日"),
        *("14. März 2019", "14-Mrz-19", "14 mars 2019", "14 de marzo de 2019", "14 mrt. 2019"),
        *("14 marca 2019", "14 марта 2019 г.", "2019. március 14.", "Donnerstag, 14. März 2019"),
    ],
)
def test_spellings_of_one_day(text):
    assert as_days(text, True) == MARCH_14


@pytest.mark.parametrize(
    ("text", "month"),
    [("1er févr. 2020", 2), ("1 aout 2020", 8), ("1 juil 2020", 7), ("1 juin 2020", 6), ("1 Sept 2020", 9)],
)
def test_months_in_short_and_without_accents(text, month):
    assert as_days(text, False) == (date(2020, month, 1) - date(1970, 1, 1)).days


@pytest.mark.parametrize("text", ["1-2", "T2", "10 m", "1001-01", "20191332", "12 weeks 20", "174.10", ""])
def test_codes_are_not_dates(text):
    assert not is_date(text)
    assert math.isnan(as_days(text, True))


@pytest.mark.parametrize(
    ("texts", "stated", "others", "expected"),
    [
        (["03.04.2020"], None, [], True),
        (["03.04.2020"], False, [], False),
        (["03.04.2020", "03.14.2020"], None, [], False),
        (["03/04/2020", "14/03/2020"], False, [], True),
        (["03/04/2020"], None, [["12/31/2020"]], False),
        (["03/04/2020"], None, [["12/31/2020"], ["31/12/2020"]], None),
        (["03/04/2020"], None, [], None),
        (["03/03/2020", "2020-01-02"], None, [], True),
    ],
)
def test_the_order_of_day_and_month(texts, stated, others, expected):
    assert day_first(texts, stated, others) is expected


def test_dotted_dates_follow_the_order():
    assert as_days("03.14.2019", False) == MARCH_14
