"""Headless Chromium, for the tests of the HTML page."""

import base64
import contextlib
import json
import os
import shutil

import pytest

from programs import run

PAPER_INCHES = {"A4": (8.27, 11.69), "Letter": (8.5, 11)}


@contextlib.contextmanager
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --disable-dev-shm-usage
        --window-size=1280,900""".split()
    for flag in flags + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options) as tab:
        yield tab


def visit(tab, page):
    """Opens the page, and asserts that it fetches nothing and logs nothing."""
    tab.get("about:blank")
    tab.get_log("performance")
    tab.get(page.as_uri())
    events = [json.loads(entry["message"])["message"] for entry in tab.get_log("performance")]
    requests = [
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
    ]
    assert [url for url in requests if url != "data:,"] == [page.as_uri()]
    assert tab.get_log("browser") == []


def find(tab, selector):
    return tab.find_element("css selector", selector)


def texts(tab, selector):
    """The text of each element that matches and is shown."""
    script = """return [...document.querySelectorAll(arguments[0])]
        .filter((each) => each.checkVisibility()).map((each) => each.textContent)"""
    return tab.execute_script(script, selector)


def printed_pages(tab, pdf, paper):
    """Prints to a PDF file, and gives the text of each of its pages."""
    width, height = PAPER_INCHES[paper]
    reply = tab.execute_cdp_cmd("Page.printToPDF", {"paperWidth": width, "paperHeight": height})
    return pages_of(reply["data"], pdf)


def pages_of(encoded, pdf):
    if not shutil.which("pdfinfo"):
        pytest.skip("pdfinfo (poppler-utils) is not on PATH")
    pdf.write_bytes(base64.b64decode(encoded))
    facts = dict(line.split(":", 1) for line in run("pdfinfo", pdf).stdout.splitlines())
    return run("pdftotext", "-layout", pdf, "-").stdout.split("\f")[: int(facts["Pages"])]
