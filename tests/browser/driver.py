"""The real server as a child process, and a visitor to it in Chromium."""

import copy
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
WATCH = Path(__file__).parent / "watch"
PATIENCE = int(os.environ.get("BROWSER_PATIENCE", "120"))  # seconds; only a failing test waits this long
SLOWDOWN = float(os.environ.get("BROWSER_SLOWDOWN", "1"))  # 4 makes every tab's CPU four times slower
STREAMLIT_RUN = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]
COHORT_AUDIT = [sys.executable, "-c", "from privacy_core.cli import main; main()"]

_CANCEL = '[class*="st-key-cancel_job"]'
_STOPPED = """document.querySelector('[data-test-script-state="notRunning"]')"""
_DRAWN = f"""{_STOPPED}
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""
# A slow tab can take a run's start and end in one step and never show it running, so a reply counts too.
_NOTE_NEXT_RUN = """app => {
    const run = window.nextRun = {};
    const observer = new MutationObserver(() => { run.seen = true; observer.disconnect(); });
    observer.observe(app, {attributeFilter: ["data-test-script-state"]});
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (request) {
        WebSocket.prototype.send = send;
        this.addEventListener("message", () => setTimeout(() => run.seen = true, 5000), {once: true});
        this.send(request);
    };
}"""
_UNFOLDED = "({parentElement: fold}) => fold.open && !fold.style.height && !fold.getAnimations().length"
# The browser fetches each kind of input's code when it first meets one.
_INPUT_CODE = re.compile(
    r"/static/js/(NumberInput|Checkbox|Selectbox|Multiselect|ButtonGroup|Radio|Text(Input|Area)|Slider|DateInput)\."
)
# Without a graphics card, drawing a spinner takes the time of the server that it waits for.
_NO_SPINNING = """const sheet = new CSSStyleSheet();
sheet.replaceSync("*, ::before, ::after { animation: none !important; transition: none !important }");
document.adoptedStyleSheets.push(sheet);"""
NOTE_SOCKETS = """window.sockets = [];
window.WebSocket = class extends WebSocket {
    constructor(...all) { super(...all); if (this.url.includes("_stcore")) sockets.push(this); }
};"""
_NOTE_NEXT_REQUEST = """() => {
    const send = WebSocket.prototype.send;
    window.sendAgain = undefined;
    WebSocket.prototype.send = function (request) {
        const copy = request.slice();
        WebSocket.prototype.send = send;
        window.sendAgain = () => this.send(copy);
        this.send(request);
    };
}"""

expect.set_options(timeout=PATIENCE * 1000)


def launch_chromium(playwright):
    """None where there is none. No name resolves in it, so a page that did reach outwards would get nowhere."""
    # The headless shell is the same engine without a window, and takes a third less time.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, [*names, playwright.chromium.executable_path])), None)
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    # Chromium's own toolbar is a web page too, drawn for every tab although nobody sees it. This list replaces
    # Playwright's, so it repeats the part of that on which the tests rely.
    toolbar = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton"
    unneeded = ["--disable-gpu", f"--disable-features={toolbar},PaintHolding,HttpsUpgrades,MediaRouter"]
    # Tabs that share a process share its compiled scripts: see `Visitor.leave`.
    cheaper = ["--force-prefers-reduced-motion", "--process-per-site"]
    return path and playwright.chromium.launch(executable_path=path, args=offline + unneeded + cheaper)


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


@dataclass
class Server:
    port: int
    pid: int
    folder: Path
    scheme: str = "http"

    @property
    def url(self):
        return f"{self.scheme}://127.0.0.1:{self.port}"

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def watched(self, kind):
        """The server's attempts of one kind: "network" or "write"."""
        notes = (self.folder / "watch.log").read_text().splitlines()
        return [note.removeprefix(f"{kind} ") for note in notes if note.startswith(kind)]

    def answers(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"{self.url}/_stcore/health", timeout=PATIENCE):
                return True
        except OSError:
            return False


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(folder, command=STREAMLIT_RUN, cwd=ROOT, watch=True, **environment):
    """Runs `command` with a free port as its last argument. If watched, it must open no connection."""
    port = free_port()
    (folder / "tmp").mkdir(exist_ok=True)
    environment = {**os.environ, "TMPDIR": str(folder / "tmp"), "PYTHONUNBUFFERED": "1", **environment}
    if watch:
        environment["WATCH_NOTES"] = str(folder / "watch.log")
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(WATCH), environment.get("PYTHONPATH")]))
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen([*command, str(port)], cwd=cwd, env=environment, stdout=log, stderr=log)
    server = Server(port, process.pid, folder)
    try:
        wait_until(lambda: process.poll() is not None or server.answers(), "the server answers")
        assert process.poll() is None, server.log
        yield server
        assert not watch or server.watched("network") == []
    finally:
        process.kill()
        process.wait()


def settings_file(**fields):
    return "settings.json", json.dumps(fields).encode()


class Visitor:
    """One person with their own cookies. `page` is Playwright's; `main` is the page without the sidebar."""

    def __init__(self, browser, server, spare_contexts=None, viewport=None, **options):
        self.server = server
        self._viewport = viewport or {"width": 1366, "height": 900}
        self._spare = None if options else spare_contexts
        self.context = self._spare.pop() if self._spare else browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE * 1000)
        self.outside_requests = []
        self._open_tab()

    def new_tab(self):
        """The same person in another tab of the same browser."""
        other = copy.copy(self)
        other._open_tab()
        return other

    def _open_tab(self):
        self.page = self.context.new_page()
        self.page.set_viewport_size(self._viewport)
        self.page.add_init_script(_NO_SPINNING)
        if SLOWDOWN > 1:
            self.context.new_cdp_session(self.page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
        self.page.on("request", self._note_request)
        self.page.on("console", self._note_blocked_request)
        self.main = self.page.get_by_test_id("stMain")

    def _note_request(self, request):
        if not request.url.startswith((self.server.url, "data:", "blob:", "about:")):
            self.outside_requests.append(request.url)

    def _note_blocked_request(self, message):
        if "Content Security Policy" in message.text:
            self.outside_requests.append(message.text)

    def open(self, path=""):
        """Loads a page by its address, as a refresh does."""
        self.page.goto(f"{self.server.url}/{path}")
        expect(self.main.get_by_role("heading", level=1)).to_be_visible()
        return self.settle()

    def open_slowly(self, path):
        """The page runs twice before the code of its inputs arrives, and once more afterwards."""
        held = []
        self.page.route(_INPUT_CODE, lambda route: held.append(route))
        self.page.goto(f"{self.server.url}/{path}")
        expect(self.main.get_by_role("heading", level=1)).to_be_visible()
        self.run_page_again()
        for route in held:
            route.continue_()
        self.page.unroute(_INPUT_CODE)
        self.held_back = len(held)
        return self.settle().run_page_again().settle()

    def go(self, title):
        """Switches page by the sidebar."""
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        self.page.wait_for_function("title => document.title.startsWith(title)", arg=title)
        return self.settle()

    def settle(self):
        """Waits until the page has finished drawing."""
        self.page.wait_for_function(_DRAWN, polling=50)
        return self

    def answer(self, act):
        """Does something that makes the page run, and waits until that run is drawn."""
        self.page.get_by_test_id("stApp").evaluate(_NOTE_NEXT_RUN)
        act()
        self.page.wait_for_function(f"nextRun.seen && {_DRAWN}", polling=50)
        return self

    def run_page_again(self):
        """Presses R and waits for the server, though not for every element to be drawn."""
        self.page.wait_for_function(_STOPPED)
        self.page.get_by_test_id("stApp").evaluate(_NOTE_NEXT_RUN)
        self.page.evaluate("document.activeElement.blur()")
        self.page.keyboard.press("r")
        self.page.wait_for_function(f"nextRun.seen && {_STOPPED}")
        return self

    def note_request(self, act):
        """Keeps the request that `act` makes, for `send_late`."""
        self.page.evaluate(_NOTE_NEXT_REQUEST)
        act()
        self.page.wait_for_function("Boolean(window.sendAgain)")
        return self.settle()

    def send_late(self):
        """As from a slow browser, which still speaks of a page that the server has replaced."""
        return self.answer(lambda: self.page.evaluate("sendAgain()"))

    def button(self, name):
        return self.page.get_by_role("button", name=name).locator("visible=true")

    def click(self, name):
        self.button(name).click()
        return self

    def sees(self, text):
        """As a reader does, who cannot see the word joiners that keep users' text from becoming links."""
        if isinstance(text, str):
            text = re.compile("\u2060?".join(map(re.escape, text)), re.IGNORECASE)
        expect(self.main.get_by_text(text).locator("visible=true").first).to_be_visible()
        return self

    def unfold(self, title):
        """Waits until it stands still, as a click on what is still sliding open can land beside it."""
        summary = self.main.locator("summary").filter(has_text=title)
        summary.click()
        self.page.wait_for_function(_UNFOLDED, arg=summary.element_handle(), polling=50)
        return self

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        wanted = self.page.get_by_role("option", name=option, exact=True)

        def is_chosen():
            """The list closes if the page is still scrolling."""
            if not wanted.is_visible():
                box.click()
            with suppress(BrowserTimeout):
                wanted.click(timeout=3_000)
                return True

        wait_until(is_chosen, f"{option} is chosen")
        return self

    def enter(self, label, text):
        box = self.page.get_by_label(label, exact=True).locator("visible=true")
        box.fill(text)
        box.press("Enter")
        return self

    def download(self, name):
        """The bytes behind a download button."""
        return Path(self._download(name).path()).read_bytes()

    def download_address(self, name):
        return self._download(name).url

    def _download(self, name):
        self.settle().button(name).hover()  # scrolls to it first
        with self.page.expect_download() as started:
            self.click(name)
        return started.value

    def fetch(self, address):
        """With this visitor's cookies. A connection kept open could be reused just as the server closes it."""
        return self.context.request.get(address, headers={"Connection": "close"})

    def upload(self, key, *files):
        """Drops files, each a path or a (name, bytes) pair, on the uploader with this key."""
        on_disk = all(isinstance(file, Path) for file in files)
        pairs = [] if on_disk else [(f.name, f.read_bytes()) if isinstance(f, Path) else f for f in files]
        payloads = [
            {"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in pairs
        ]
        box = self.page.locator(f'[class*="st-key-upload_{key}_"]')
        used = next(name for name in box.get_attribute("class").split() if name.startswith("st-key-"))
        # Playwright takes large files by their paths alone.
        box.locator("input[type=file]").set_input_files(files if on_disk else payloads)
        expect(self.page.locator(f".{used}")).to_have_count(0)
        return self.settle()

    def load(self, cohort, releases, holdout=(), **settings):
        """Adds lists of files on the Data page, and any settings as a file dropped with the cohort."""
        beside = [settings_file(**settings)] if settings else []
        self.open("data").upload("cohort", *cohort, *beside).upload("release", *releases)
        return self.upload("holdout", *holdout) if holdout else self

    def set(self, **settings):
        """Loads a settings file on the Attacks page."""
        self.go("Attacks").click("Save or load").upload("settings", settings_file(**settings))
        self.page.keyboard.press("Escape")
        return self

    def run(self):
        """Runs the attacks as they are set, and waits for the results."""
        return self.go("Attacks").click("Run the attacks").wait_for_results()

    def run_demo(self):
        return self.open().click("Run the demo").wait_for_results()

    def reopen(self, saved):
        """Opens a saved result, given as bytes."""
        self.open().upload("result", ("result.json", saved))
        return self.wait_for_results()

    def wait_for_results(self):
        """Anonymeter's second opinion may still be running afterwards: see `wait_for_job`."""
        has_tabs = (
            "document.title.startsWith('Results') && document.querySelector('[role=tab], .ca-standing')"
        )
        self.page.wait_for_function(f"{has_tabs} && {_DRAWN}", polling=100)
        return self

    def wait_for_job(self):
        expect(self.page.locator(_CANCEL)).to_have_count(0)
        return self.settle()

    def forget(self):
        """Forgets the visitor's data, and waits for Home."""
        self.click("Forget my data")
        with self.page.expect_event("load"):
            self.click("Forget everything")
        return self.sees("Run the demo").settle()

    def leave(self):
        """Cancels any run first, which would otherwise hold up the next test's."""
        if self.page.locator(_CANCEL).count():
            self.page.keyboard.press("Escape")
            self.click("Forget my data").click("Forget everything")
            expect(self.page.get_by_role("dialog")).to_have_count(0)
        if self._spare is None:
            self.context.close()
            return
        # A bare tab of the same site keeps the process, and the scripts that it has compiled, for the next visitor.
        used = self.context.pages
        self.context.new_page().goto(f"{self.server.url}/_stcore/health")
        for page in used:
            page.close()
        self.context.clear_cookies()
        self._spare.append(self.context)
