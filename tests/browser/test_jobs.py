"""No job drops work, or disturbs what the visitor is doing."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.planted_server import ENDLESS_OPINION
from tests.browser.test_visitors import ENDLESS_RUN, with_files
from tests.pages.cohorts import SMALL_RUN, csv, patients


def test_a_job_that_ends_closes_no_dialog(visitor, new_visitor):
    with_files(visitor, "own", **SMALL_RUN)
    blocker = (
        with_files(new_visitor(), "blocker", **ENDLESS_RUN).click("Run the attacks").sees("blocker-gan.csv:")
    )
    visitor.click("Run the attacks").sees("1 job ahead").click("Forget my data")
    expect(visitor.button("Forget everything")).to_be_visible()
    blocker.click("Cancel")
    visitor.sees(re.compile("^Finished$")).page.wait_for_timeout(1_000)
    assert visitor.button("Forget everything").is_visible()

    visitor.page.keyboard.press("Escape")
    visitor.wait_for_results()


def test_a_job_that_ends_swallows_no_click(visitor):
    with_files(visitor, "own", **ENDLESS_RUN).click("Run the attacks").sees("own-gan.csv:")
    other_tab = visitor.new_tab().open("attacks").sees("own-gan.csv:")
    visitor.button("Forget my data").hover()
    visitor.page.mouse.down()
    # A press counts for ten seconds, which a slow machine can outlast.
    visitor.page.evaluate("window.press = setInterval(() => dispatchEvent(new Event('pointerdown')), 5000)")
    other_tab.click("Cancel")
    visitor.main.get_by_text(re.compile("^Finished$|was cancelled")).wait_for()
    visitor.page.wait_for_timeout(1_000)
    assert not visitor.main.get_by_text("was cancelled").is_visible(), "the page moved under the pointer"

    visitor.page.evaluate("clearInterval(press)")
    visitor.page.mouse.up()
    expect(visitor.button("Forget everything")).to_be_visible()
    visitor.page.keyboard.press("Escape")
    visitor.sees("The run was cancelled")


def test_anonymeter_s_full_protocol_turns_no_page_back_and_a_new_run_asks_before_ending_it(visitor):
    with_files(visitor, "own", **SMALL_RUN | {"anonymeter": "full", "seed": ENDLESS_OPINION}).run()
    # A request that crossed a switch of page would turn the browser back, so following a job makes none.
    bar = visitor.page.get_by_test_id("stSidebar").locator("label:has(progress)")
    visitor.page.evaluate("() => { WebSocket.prototype.send = () => window.hasAsked = true }")
    expect(bar).not_to_have_text(re.compile("Starting|Asking"))
    assert not visitor.page.evaluate("window.hasAsked")
    visitor.open("attacks")

    visitor.click("Run the attacks").click("Let it finish")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    expect(visitor.page.get_by_test_id("stSidebar")).to_contain_text("Anonymeter")
    visitor.set(**SMALL_RUN).click("Run the attacks").click("Run anyway").wait_for_results().wait_for_job()


def test_a_refused_full_protocol_leaves_the_finished_slice(visitor):
    pytest.importorskip("anonymeter")
    real, release = (patients(seed, genes=3_100) for seed in (0, 1))
    settings = SMALL_RUN | {"anonymeter": "slice", "attacks": ["linkability"]}
    visitor.load([csv("real.csv", real)], [csv("gan.csv", release)], **settings).run()
    visitor.main.get_by_role("tab", name="second opinion").click()
    visitor.sees("How often they agree").click("Run the full protocol").sees(
        "cells Anonymeter needs more memory"
    )
    expect(visitor.settle().main).to_contain_text("How often they agree")
