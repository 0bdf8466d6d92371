import html
import re
from xml.etree import ElementTree

import pytest

from privacy_core.presentation.charts import style
from privacy_core.presentation.report import report_pdf
from privacy_core.presentation.report.chapters import chapters
from privacy_core.presentation.report.paper.chart import as_svg
from tests.report.paper import pages_of
from tests.report.planted import SCRIPT, markers, patients


def test_the_pdf_has_every_verdict_and_exhibit_of_the_report_and_no_patient(assessment):
    pages = pages_of(report_pdf(assessment.model_copy(update={"notes": '#panic("ran")', "title": SCRIPT})))
    text = "".join(pages).replace(" ", "")
    exhibits = [exhibit for chapter in chapters(assessment).values() for exhibit in chapter.exhibits]
    expected = [SCRIPT, '#panic("ran")', *(each.summary for each in assessment.generators)]
    expected += [exhibit.title for exhibit in exhibits]
    expected += [
        html.unescape(each.figure["layout"]["xaxis"]["title"]["text"])
        for each in exhibits
        if getattr(each, "figure", None)
    ]
    assert [each for each in expected if each.replace(" ", "") not in text] == []
    assert "Signature" in pages[0]
    assert not [marker for marker in markers(patients(1)) if marker in text]


@pytest.mark.parametrize(("axis", "xs"), [({}, [0, 1, 4]), ({"type": "log"}, [1, 10, 10_000])])
def test_points_fall_in_proportion_and_by_their_ticks(axis, xs):
    trace = {"type": "scatter", "mode": "markers", "x": [*xs, 2], "y": [0, 0.5, 1, None], "showlegend": False}
    drawn = ElementTree.fromstring(as_svg(style.figure([trace], axis, style.SHARE_AXIS)))
    (x0, y0), (x1, y1), (x2, y2) = (
        (float(dot.get("cx")), float(dot.get("cy"))) for dot in drawn.findall(".//{*}circle")
    )
    assert (x1 - x0) / (x2 - x0) == pytest.approx(0.25, abs=0.001)
    assert y0 > y1 > y2
    tick = next(each for each in drawn.findall("{*}g") if "".join(each.itertext()) == "50%")
    assert float(re.findall(r"[\d.]+", tick.get("transform"))[1]) == pytest.approx(y1, abs=0.1)
