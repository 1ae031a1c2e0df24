"""`shakedown report`, and its page in a real browser."""

import csv
import json
import re
import time

import pytest

from browser import find, pages_of, printed_pages, texts, visit
from firefox import firefox
from programs import TEST_BIN, run, shakedown

EVERY_FAULT = ["hot", "narrow_link", "xid", "ecc", "wrong_answer", "slow metric=launch amount=100%"]


def generate(folder, *options, faults=()):
    fault_options = [word for fault in faults for word in ("--fault", fault)]
    run(TEST_BIN / "generate-fleet", folder, *options, *fault_options)
    return folder


def report(*arguments):
    page = arguments[0].with_suffix(".html")
    assert shakedown("report", *arguments, "-o", page).stdout == ""
    return page


@pytest.fixture(scope="module")
def mixed_run(tmp_path_factory):
    """32 GPUs of two models. The first has every fault at once, which makes the longest sheet."""
    return generate(
        tmp_path_factory.mktemp("mixed") / "run",
        *("--nodes", "4:v100x4", "--nodes", "4:k20x4", "--backends", "cuda"),
        faults=EVERY_FAULT + ["slow node=5 gpu=1 amount=30%"],
    )


@pytest.fixture(scope="module")
def mixed_page(mixed_run):
    return report(mixed_run)


@pytest.fixture
def small_run(tmp_path):
    return generate(tmp_path / "run", "--nodes", "2:v100x4", "--detail", "lean")


def test_the_first_screen_agrees_with_check(tab, mixed_run, mixed_page):
    verdict = json.loads(shakedown("check", mixed_run, "--format", "json", status=1).stdout)
    bad = [device for device in verdict["devices"] if device["verdict"] != "pass"]
    visit(tab, mixed_page)
    assert texts(tab, ".verdict h2 b") == ["Fail"]
    failed = sum(device["verdict"] == "fail" for device in bad)
    assert texts(tab, ".counts .fail dd") == [str(failed)]
    assert sorted(texts(tab, ".troubles td:nth-child(2)")) == [device["node"] for device in bad]
    assert find(tab, ".troubles").rect["y"] + find(tab, ".troubles").rect["height"] < 700
    assert len(texts(tab, ".map.roomy a")) == 32
    assert len(texts(tab, ".map.roomy a.fail")) == failed


def test_sorting_and_filtering(tab, mixed_page):
    visit(tab, mixed_page)
    assert len(texts(tab, ".devices tbody tr")) == 16
    find(tab, ".devices button").click()
    for descending in (False, True):
        find(tab, ".devices th.n").click()
        cells = texts(tab, ".devices td.n")
        figures = [float(cell.replace("−", "-").rstrip("%")) for cell in cells]
        assert len(figures) == 32 and figures == sorted(figures, reverse=descending)
    find(tab, ".devices input").send_keys("k20 FAIL 06")
    assert texts(tab, ".devices td:first-child") == ["gpu06"]
    assert tab.get_log("browser") == []


def test_a_phone_shows_each_cause_without_scrolling_sideways(tab, mixed_page):
    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    tab.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    visit(tab, mixed_page)
    parts = ("html", ".troubles .scroll", ".models .scroll", ".spread .scroll", ".devices .scroll")
    overflows = [
        tab.execute_script("return arguments[0].scrollWidth - arguments[0].clientWidth", part)
        for part in (find(tab, selector) for selector in parts)
    ]
    node, device = (find(tab, f".troubles td:nth-child({n})").rect for n in (2, 3))
    serial, verdict = (find(tab, f"#d0 td:nth-child({n})").rect for n in (4, 6))
    tab.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert overflows == [0, 0, 0, 0, 0]
    assert node["width"] > 25 and device["x"] > node["x"] + node["width"]
    assert all(50 < cell["width"] < 390 - cell["x"] for cell in (serial, verdict))


def test_dark_on_a_dark_screen(tab, mixed_page):
    visit(tab, mixed_page)
    reds = []
    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        tab.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        colour = find(tab, "body").value_of_css_property("background-color")
        reds.append(int(colour.split("(")[1].split(",")[0]))
    assert reds[0] < 50 and reds[1] > 200


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_an_evidence_sheet_prints_alone_on_one_page(tab, mixed_page, tmp_path, paper):
    visit(tab, mixed_page)
    tab.execute_script("window.print = () => {}")  # there is no dialog to answer
    find(tab, ".sheet button.print").click()
    [page] = printed_pages(tab, tmp_path / "sheet.pdf", paper)
    for words in texts(tab, "#sheet-d0 .identity dd")[:4] + ["Xid 79", "Generated data"]:
        assert words in page


def test_firefox_prints_a_sheet_alone_on_one_page(mixed_page, tmp_path):
    press = """window.print = () => {};
        document.querySelector("#sheet-d0 button.print").click()"""
    with firefox(tmp_path / "profile") as command:
        command("Navigate", url=mixed_page.as_uri())
        command("ExecuteScript", script=press, args=[])
        printed = command("Print", page={"width": 21.0, "height": 29.7})
    [page] = pages_of(printed["value"], tmp_path / "sheet.pdf")
    assert "Xid 79" in page and "Conditions" in page and "gpu06" not in page


def test_a_sheet_is_saved_with_nothing_of_other_parts(tab, mixed_run, mixed_page, tmp_path):
    visit(tab, mixed_page)
    behaviour = {"behavior": "allow", "downloadPath": str(tmp_path)}
    tab.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
    _, serial, uuid = texts(tab, "#sheet-d0 .identity dd")[:3]
    find(tab, "#sheet-d0 button.download").click()
    saved = tmp_path / f"gpu01-{uuid[:12].lower()}.html"
    deadline = time.monotonic() + 60
    while not (saved.exists() and saved.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.05)
    shakedown("report", mixed_run, "--sheet", serial, "-o", tmp_path / "written.html")
    for alone in (saved, tmp_path / "written.html"):
        assert set(re.findall(r"gpu\d\d|GPU-\w{8}", alone.read_text())) == {"gpu01", uuid[:12]}
        visit(tab, alone)
        [page] = printed_pages(tab, tmp_path / "sheet.pdf", "A4")
        assert serial in page and "Xid 79" in page


def test_a_failed_gpu_its_sheet_and_its_row_lead_to_each_other(tab, mixed_page):
    def click_shows(link, target):
        find(tab, link).click()
        top = tab.execute_script("return arguments[0].getBoundingClientRect().y", find(tab, target))
        return 0 <= top < 100

    visit(tab, mixed_page)
    for _ in range(2):
        tab.execute_script("scrollTo(0, 0)")
        assert click_shows('.troubles a[href="#d0"]', "#sheet-d0")
    for _ in range(2):
        assert click_shows("#sheet-d21 .actions a", "#d21")
        assert click_shows("#d21 a", "#sheet-d21")


def test_the_inventory_sorts_addresses_and_prints_what_its_filter_finds(tab, tmp_path):
    options = ("--nodes", "4:h100x8", "--detail", "lean", "--backends", "cuda")
    visit(tab, report(generate(tmp_path / "run", *options, faults=["missing_node node=2"])))
    find(tab, ".devices button").click()
    for column in (2, 5):
        find(tab, f".devices th:nth-child({column})").click()
        codes = texts(tab, f".devices tr[id] td:nth-child({column})")
        assert len(codes) == 24 and codes == sorted(codes)
    assert "0000:18:00.0" in codes and "0000:2a:00.0" in codes

    def rows_with(words):
        find(tab, ".devices input").clear()
        find(tab, ".devices input").send_keys(words)
        return texts(tab, ".devices tbody tr")

    [row] = rows_with("gpu03")
    assert "8 GPUs" in row and "Missing" in row and "no report" in row
    assert rows_with("gpu99") == []
    assert texts(tab, ".devices output") == ["none of 25 matches “gpu99”"]
    rows_with("gpu04")
    printed = "".join(printed_pages(tab, tmp_path / "report.pdf", "A4"))
    assert re.findall(r"(gpu\d\d) +GPU-\w{8}-", printed) == ["gpu04"] * 8
    assert "8 of 25 match" in printed


def test_the_printed_report_ends_with_a_page_for_each_sheet(tab, tmp_path):
    faults = ["ecc node=0-4"]  # so many that the sheets are folded on the screen
    sick = generate(tmp_path / "run", "--nodes", "5:v100", "--detail", "lean", faults=faults)
    visit(tab, report(sick))
    pages = printed_pages(tab, tmp_path / "report.pdf", "A4")
    assert "0 of 5 GPUs pass; 5 fail" in pages[0]
    for number, page in enumerate(pages[-5:], start=1):
        assert f"gpu0{number}" in page and "Findings" in page and "Error counters" in page


def test_names_from_files_stay_text(tab, tmp_path):
    odd = "\"'></title></script><img src=x onerror=console.log(1)>&amp;"
    with open(tmp_path / "table.csv", "w", newline="") as table:
        rows = csv.writer(table)
        rows.writerow(["node", "device", "model", "metric", "unit", "better", "value"])
        for gpu, value in enumerate([6700, 19150, 19240, 19260, 19190, 19100, 19270, 19190]):
            rows.writerow([odd, f"{odd}{gpu}", odd, odd, odd, "higher", value])
    shakedown("import", tmp_path / "table.csv", "-o", tmp_path / "run")
    visit(tab, report(tmp_path / "run"))
    assert tab.execute_script("return [document.images.length, document.scripts.length]") == [0, 1]
    assert texts(tab, ".devices td:first-child") == [odd] * 8
    assert texts(tab, ".verdict .caveat") == ["Imported data"]


def test_long_names_do_not_push_a_sheet_onto_a_second_page(tab, tmp_path):
    long = "a long name " * 20
    lines = ["node,device,model,metric,params,unit,better,value"] + [
        f"{long},{long}{gpu},{long},m{metric} {long},key={long},GB/s,higher,{100 if gpu else 50}"
        for gpu in range(4)
        for metric in range(12)
    ]
    (tmp_path / "table.csv").write_text("\n".join(lines))
    shakedown("import", tmp_path / "table.csv", "-o", tmp_path / "run")
    visit(tab, report(tmp_path / "run"))
    last = printed_pages(tab, tmp_path / "report.pdf", "Letter")[-1]
    assert "Findings" in last and "Conditions" in last


def test_several_runs_show_drift(tab, tmp_path):
    options = ("--nodes", "2:v100x4", "--detail", "lean", "--backends", "cuda")
    faults = [[], ["slow node=1 amount=6%"], ["slow node=1 amount=12%", "other_driver node=1"]]
    runs = [generate(tmp_path / f"r{n}", *options, "--run", n, faults=faults[n]) for n in range(3)]
    page = report(*runs)
    visit(tab, page)
    assert texts(tab, "#drift td:first-child")[0].startswith("gpu02")
    assert any(mark.startswith("Driver") for mark in texts(tab, "#drift text.tag"))
    assert 'id="drift"' not in report(runs[1]).read_text()


def test_generated_fleets_judge_what_a_real_run_does(small_run, tmp_path):
    def standings(folder):
        rows = csv.DictReader(shakedown("export", folder).stdout.splitlines())
        columns = ("backend", "metric", "params", "method", "timer", "judged")
        headlines = [row for row in rows if row["headline"] == "yes" and row["status"] == "ok"]
        return {tuple(row[column] for column in columns) for row in headlines}

    shakedown("run", "quick", "--device-type", "cpu", "-o", tmp_path / "real")
    real = {row for row in standings(tmp_path / "real") if row[2] != "level=l2_far"}
    assert len(real) > 10 and real <= standings(small_run)


def test_a_baseline_and_rules_set_limits(small_run, tmp_path):
    assert "<b>Pass</b>" in report(small_run).read_text()
    baseline, rules = tmp_path / "baseline.yaml", tmp_path / "rules.yaml"
    shakedown("baseline", small_run, "-o", baseline)
    one_node = report(small_run / "nodes" / "gpu01.h5", "--baseline", baseline)
    assert 'class="baseline"' in one_node.read_text()
    rules.write_text("limits:\n  - {metric: memory.bandwidth, min: 5000}\n")
    page = report(small_run, "--rules", rules).read_text()
    assert "<b>Fail</b>" in page and "≥ 5,000 (rules)" in page


def test_bad_input_leaves_an_earlier_page_alone(small_run, tmp_path):
    page = report(small_run)
    before = page.read_bytes()
    for arguments in ([tmp_path / "absent"], [small_run, "--rules", tmp_path / "absent"]):
        assert "absent" in shakedown("report", *arguments, "-o", page, status=2).stderr
    assert "absent" in shakedown("report", small_run, "-o", tmp_path / "absent/x", status=2).stderr
    assert page.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run", "run.html"]


def test_a_page_never_replaces_a_runs_own_files(small_run):
    for name in ("nodes/gpu01.h5", "run.json"):
        shakedown("report", small_run, "-o", small_run / name, status=2)
    shakedown("verify", small_run)


def test_a_page_replaces_only_a_page_of_ours_and_keeps_its_mode(small_run, tmp_path):
    for name, text in [("index.html", "<!DOCTYPE html>\n<title>Ours</title>"), ("a.xml", "<a/>")]:
        (tmp_path / name).write_text(text)
        shakedown("report", small_run, "-o", tmp_path / name, status=2)
        assert (tmp_path / name).read_text() == text
    report(small_run).chmod(0o600)
    assert report(small_run).stat().st_mode & 0o777 == 0o600


def test_a_damaged_report_is_named_on_the_page(small_run):
    (small_run / "nodes" / "gpu02.h5").write_bytes(b"")
    page = report(small_run).read_text()
    assert "<b>Incomplete</b>" in page and "gpu02.h5" in page
