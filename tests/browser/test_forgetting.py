"""Forget means gone: from every tab, from the download addresses and from the server's memory."""

import os
import re
import signal
import time

from playwright.sync_api import expect

from tests.browser.driver import wait_until
from tests.browser.planted_server import MARKED
from tests.pages.cohorts import SMALL_RUN, csv, patients

PATIENT = re.compile(r"P0-\d{3}")
CLEARS_WITHIN = 10_000  # milliseconds, as docs/deployment.md promises
UNPLUGGABLE = """window.sockets = [];
window.WebSocket = class extends WebSocket {
    constructor(...all) { super(...all); sockets.push(this); if (window.unplugged?.test(this.url)) this.close(); }
};"""


def surviving_tables(server):
    def counts():
        return re.findall(r"surviving tables: (\d+)\n", server.log)

    before = len(counts())
    os.kill(server.pid, signal.SIGUSR1)
    wait_until(lambda: len(counts()) > before, "the server has counted")
    return int(counts()[-1])


def with_a_leak(visitor):
    cohort = patients(0).rename(columns={"relapse": MARKED})
    visitor.load([csv("real.csv", cohort)], [csv("copy.csv", cohort.drop(columns="patient_id"))], **SMALL_RUN)
    return visitor.run()


def test_nothing_of_a_visitor_outlives_their_data(new_visitor, server):
    visitor = with_a_leak(new_visitor())
    showing = visitor.new_tab().open("patients").sees(PATIENT)
    closed = visitor.new_tab().open("report")
    address = closed.download_address("exposed patients")
    assert PATIENT.search(visitor.fetch(address).text())
    assert new_visitor().fetch(address).status == 404
    closed.page.close()
    assert surviving_tables(server) > 0

    visitor.click("Forget my data").click("Forget everything")
    expect(showing.main).not_to_contain_text(PATIENT, timeout=CLEARS_WITHIN)
    showing.sees("Run the demo")
    expect(showing.page.get_by_test_id("stToast")).to_contain_text("have been removed")
    expect(showing.page).to_have_url(f"{server.url}/")
    assert visitor.fetch(address).status == 404
    wait_until(lambda: time.sleep(0.3) or surviving_tables(server) == 0, "no table is left")
    visitor.sees("Run the demo").go("Results").sees(
        "There are no results yet. Start by adding the real cohort"
    )


def test_a_tab_that_was_offline_is_cleared_when_it_comes_back(visitor):
    visitor.page.add_init_script(UNPLUGGABLE)
    visitor.open("data").upload("cohort", csv("away.csv", patients(0))).sees("away.csv")
    other = visitor.new_tab().open()
    visitor.page.evaluate("window.unplugged = /./; sockets.forEach(socket => socket.close())")
    other.forget()
    assert "away.csv" in visitor.main.inner_text()
    # The harder order: the page is drawn anew before the news arrives.
    visitor.page.evaluate("window.unplugged = /news/")
    visitor.sees("Start by adding the real cohort").settle()
    visitor.page.evaluate("window.unplugged = null")
    visitor.sees("Run the demo")
    expect(visitor.main).not_to_contain_text("away.csv")
