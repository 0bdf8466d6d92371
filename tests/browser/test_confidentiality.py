"""Patients' values reach no log, disk or error message, and users' names stay text."""

from playwright.sync_api import expect

from tests.browser.planted_server import CANARY
from tests.pages.cohorts import SMALL_RUN, csv, patients

PAGES = (
    "Data",
    "Columns",
    "Attacks",
    "Results",
    "Compare",
    "Protect",
    "Patients",
    "Privacy models",
    "Report",
)


def test_a_failing_attack_and_a_bad_release_are_reported_and_no_value_reaches_log_or_disk(visitor, server):
    # Past the 1 MB at which uploads are usually moved to a temporary file.
    cohort = patients(0, genes=4_000).assign(patient_id=[f"{CANARY}{row}" for row in range(40)])
    cohort = cohort.replace({"yes": f"{CANARY}-relapse"})
    files = [csv("real.csv", cohort)]
    assert len(files[0][1]) > 2**20
    ragged = ("ragged.csv", f'patient_id,age\n"{CANARY},1\n'.encode())
    written_before = len(server.watched("write"))
    visitor.load(files, [csv("gan.csv", patients(1, genes=4_000)), ragged])
    expect(visitor.main.get_by_test_id("stAlertContentError")).to_contain_text("ragged.csv")
    expect(visitor.main).not_to_contain_text(CANARY)

    visitor.unfold("Why a holdout helps")
    visitor.main.get_by_role("slider", name="to hold out").press("Home")
    visitor.sees("met a fault of its own")
    expect(visitor.main).not_to_contain_text(CANARY)

    visitor.set(**SMALL_RUN | {"anonymeter": "slice"}).sees("Left out")
    visitor.run().wait_for_job().sees("Inconclusive").sees("ragged.csv")
    expect(visitor.main).to_contain_text("linkability” failed (ValueError)")
    expect(visitor.main).not_to_contain_text(CANARY)

    assert "failing_split" in server.log and CANARY not in server.log
    compiled_code = ("__pycache__", "numba", "/dev/")
    written = server.watched("write")[written_before:]
    assert [path for path in written if not any(part in path for part in compiled_code)] == []
    assert list((server.folder / "tmp").iterdir()) == []


def test_names_that_look_like_markup_stay_text_on_every_page(visitor):
    """An image that did load would ask the test's own server for `planted`."""
    column, category = "![c](planted) **bold** :red[x] $a$", "<img src=planted> :smile: [l](planted)"
    file, generator = (
        "![f](planted)<b>_x_.csv",
        "=1+1 ![g](planted) www.a.invalid <img src=planted> :smile: -->",
    )
    fetched = []
    visitor.page.on("request", lambda request: fetched.append(request.url))

    def hostile(seed):
        table = patients(seed).rename(columns={"relapse": column})
        return table.replace({"F": category}).assign(**{f"{column} constant": 1})

    visitor.load([csv("real.csv", hostile(0))], [csv(file, hostile(1))])
    visitor.sees(file).enter("Generator of f planted b x csv", generator)
    visitor.set(**SMALL_RUN, subgroups=["sex"], sensitive=[column]).sees(f"{column} constant")
    visitor.run().sees(generator)
    for title in PAGES:
        visitor.go(title)
        markup = visitor.main.locator('img[src*="planted"], a[href*="planted"], a[href*="invalid"], .katex')
        expect(markup).to_have_count(0)
        expect(visitor.main).not_to_contain_text("😄")
        expect(visitor.main).not_to_contain_text("met a fault")
    assert [url for url in fetched if "planted" in url] == []

    visitor.go("Columns").main.get_by_test_id("stDataFrame").hover()
    expect(visitor.button("Search").first).to_be_visible()
    expect(visitor.button("Download as CSV")).to_have_count(0)
