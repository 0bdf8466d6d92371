"""Nothing changes that the visitor did not change, on any page."""

import json

from playwright.sync_api import expect

from tests.pages.cohorts import SMALL_RUN, csv, patients

READ_INPUTS = """main => [...main.querySelectorAll(
    'input:not([type=file]), textarea, [aria-pressed], [aria-checked], [role=tab], [data-testid=stMultiSelect]'
)].map(each => [
    each.getAttribute('aria-label'), each.textContent, each.checked, each.value,
    ...['pressed', 'checked', 'selected'].map(state => each.getAttribute(`aria-${state}`)),
])"""
UNUSUAL = SMALL_RUN | {
    "seed": 7,
    "inference_model": "linear",
    "outcome": "relapse",
    "subgroups": ["sex"],
    "audience": "public",
    "bands": {"age": 10},
    "quasi_identifiers": ["age"],
    "missing_markers": ["?"],
    "date_order": "day_first",
    "budgets": {"gan": {"epsilon": 2, "delta": 1e-6, "unit": "sample", "one_model": True}},
}


def with_files(visitor, **settings):
    return visitor.load([csv("real.csv", patients(0))], [csv("gan.csv", patients(1))], **settings)


def saved_settings(visitor):
    content = visitor.go("Attacks").click("Save or load").download("Save settings")
    visitor.page.keyboard.press("Escape")
    return json.loads(content)


def test_no_input_of_any_page_changes_on_a_slow_connection(visitor):
    with_files(visitor, **UNUSUAL).run()
    before, held = saved_settings(visitor), 0
    links = visitor.page.get_by_test_id("stSidebarNavLink")
    for address in links.evaluate_all("links => links.map(link => link.href)")[2:]:  # from Data on
        link = links.and_(visitor.page.locator(f'[href="{address}"]'))
        shown = visitor.answer(link.click).main.evaluate(READ_INPUTS)
        if shown:
            held += visitor.open_slowly(address.rpartition("/")[2]).held_back
            assert visitor.main.evaluate(READ_INPUTS) == shown, address
    assert held > 10 and saved_settings(visitor) == before


def test_a_late_request_undoes_no_loaded_setting(visitor):
    with_files(visitor).go("Attacks").sees("ready to be attacked").note_request(visitor.run_page_again)
    visitor.set(**UNUSUAL)
    loaded = saved_settings(visitor)
    assert loaded["seed"] == 7
    assert saved_settings(visitor.send_late()) == loaded


def test_settings_outlive_running_again_and_a_second_tab(visitor):
    with_files(visitor, **SMALL_RUN).go("Attacks").unfold("Advanced settings")
    visitor.main.get_by_role("tab", name="Differential privacy").click()
    visitor.enter("ε", "2").sees("One trained model").run()
    expect(visitor.run_page_again().settle().main).not_to_contain_text("out of date")
    assert saved_settings(visitor)["budgets"]["gan"]["epsilon"] == 2

    # Nor does a tab that was left open undo what another has set.
    other = visitor.new_tab().open("attacks")
    other.answer(other.main.get_by_text("Quick", exact=True).click)
    visitor.run_page_again().run_page_again().settle()
    expect(visitor.main.get_by_role("radio", name="Quick")).to_be_checked()
    assert saved_settings(visitor)["predicates"] == 1_000


def test_shares_are_chosen_not_typed_and_those_of_a_file_are_shown(visitor):
    with_files(visitor, proportions=[0.125, 1], widths=[4], leak_tolerance=0.025)
    visitor.go("Attacks").unfold("Advanced settings")
    shares, widths = (
        visitor.main.locator(f'[class*="st-key-setting_{name}"]') for name in ("proportions", "widths")
    )
    chosen = '[aria-pressed="true"], [aria-checked="true"]'
    expect(shares.locator(chosen)).to_have_text(["12.5%", "100%"])
    expect(widths.locator(chosen)).to_have_text(["4"])
    visitor.answer(shares.get_by_text("25%", exact=True).click)
    widths.get_by_text("4", exact=True).click()
    expect(visitor.page.get_by_test_id("stToast")).to_contain_text("cannot be empty")
    expect(widths.locator(chosen)).to_have_text(["4"])
    visitor.main.get_by_role("tab", name="Verdict").click()
    expect(visitor.main.get_by_role("combobox", name="Excess that is tolerated")).to_have_value("2.5%")
    saved = saved_settings(visitor)
    assert (saved["proportions"], saved["widths"], saved["leak_tolerance"]) == ([0.125, 0.25, 1], [4], 0.025)


def test_a_rare_setting_from_a_file_is_shown_and_put_back_and_a_reset_is_undone(visitor):
    with_files(visitor, neighbours=3, confidence=0.9, roles={"sex": "ignore"}).go("Attacks")
    visitor.sees("Confidence level: 90% (default 95%)").sees("Neighbours that count as a link: 3")
    visitor.answer(visitor.main.locator(".st-key-changed_confidence").get_by_role("button").click)
    expect(visitor.main).not_to_contain_text("Confidence level")
    before = saved_settings(visitor)
    assert (before["confidence"], before["neighbours"], before["roles"]["sex"]) == (0.95, 3, "ignore")

    visitor.click("Save or load").answer(lambda: visitor.click("Reset all settings"))
    assert json.loads(visitor.download("Save settings"))["roles"]["sex"] == "clinical"
    visitor.page.keyboard.press("Escape")
    visitor.answer(lambda: visitor.click("Undo"))
    assert saved_settings(visitor) == before
