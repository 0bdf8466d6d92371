"""Whose data the server keeps, for how long, and where."""

from playwright.sync_api import expect

from tests.browser.driver import NOTE_SOCKETS
from tests.browser.planted_server import ENDLESS
from tests.pages.cohorts import SMALL_RUN, csv, patients

ENDLESS_RUN = SMALL_RUN | {"seed": ENDLESS}


def with_files(visitor, name, people=0, **settings):
    cohort = [csv(f"{name}-cohort.csv", patients(people))]
    return visitor.load(cohort, [csv(f"{name}-gan.csv", patients(people + 1))], **settings).go("Attacks")


def test_two_visitors_queue_both_finish_and_see_only_their_own(new_visitor):
    names = ("north", "south")
    visitors = [with_files(new_visitor(), name, seed, **SMALL_RUN) for seed, name in enumerate(names)]
    blocker = with_files(new_visitor(), "blocker", **ENDLESS_RUN).click("Run the attacks")
    blocker.sees("blocker-gan.csv:")
    for visitor, ahead in zip(visitors, ("1 job ahead", "2 jobs ahead"), strict=True):
        visitor.click("Run the attacks").sees(ahead)
    blocker.click("Cancel").sees("The run was cancelled")

    for visitor, own, other in zip(visitors, names, names[::-1], strict=True):
        visitor.wait_for_results()
        for title in ("Results", "Data"):
            visitor.go(title).sees(f"{own}-gan")
            expect(visitor.main).not_to_contain_text(other)


def test_files_and_a_run_outlive_a_page_switch_a_refresh_and_a_dropped_connection(visitor):
    visitor.page.add_init_script(NOTE_SOCKETS)
    with_files(visitor, "kept", **ENDLESS_RUN).click("Run the attacks").sees("kept-gan.csv:")
    visitor.go("Data").sees("kept-cohort.csv").go("Attacks").sees("kept-gan.csv:")
    visitor.open("data").sees("kept-cohort.csv").open("results").sees("kept-gan.csv:")
    assert visitor.page.url == f"{visitor.server.url}/results"

    visitor.page.evaluate("sockets.at(-1).close()")
    visitor.page.wait_for_function("sockets.length > 1 && sockets.at(-1).readyState === WebSocket.OPEN")
    visitor.click("Cancel").sees("The run was cancelled")
    visitor.set(**SMALL_RUN).run().open("results").wait_for_results()


def test_an_idle_visitor_is_forgotten_and_their_screen_cleared(new_visitor, command_server):
    visitor = new_visitor(command_server).open("data")
    visitor.upload("cohort", csv("idle.csv", patients(0))).sees("40 rows")
    visitor.sees("Run the demo").open("data").sees("Start by adding the real cohort")
