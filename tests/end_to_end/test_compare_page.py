"""The page of `compare` in real Chromium, on screen and on paper. The runs are generated."""

import time
from xml.etree import ElementTree

import pytest
from browser import find, printed_pages, texts, visit
from programs import TEST_BIN, run, shakedown


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """K20s share their host with a V100, and more V100s and an H100 sit in faster ones."""
    folder = tmp_path_factory.mktemp("runs") / "mixed"
    nodes = ["--nodes", "1:k20,v100", "--nodes", "1:v100x2", "--nodes", "1:h100"]
    run(TEST_BIN / "generate-fleet", folder, *nodes)
    return folder


def open_page(tab, folder, *arguments):
    page = folder / "compare.html"
    shakedown("compare", *arguments, "-o", page)
    visit(tab, page)


@pytest.mark.parametrize("by", [["--by", "model"], ["--by", "model", "--by", "host"]])
def test_the_answer_prints_on_one_sheet(tab, mixed, tmp_path, by):
    open_page(tab, tmp_path, mixed, *by)
    first, second, *_ = printed_pages(tab, tmp_path / "page.pdf", "A4")
    first = " ".join(first.split())
    for words in ("is better than", "unlike hosts", "Atomic rates", "Generated", "Medians over"):
        assert words in first
    assert second.split()[:2] == ["In", "detail"]


def test_the_first_sheet_is_of_the_commonest_model(tab, mixed, tmp_path):
    open_page(tab, tmp_path, mixed, "--by", "backend")
    assert "V100" in texts(tab, ".summary h2")[0]


def test_a_distribution_names_the_device_that_stands_for_its_group(tab, mixed, tmp_path):
    open_page(tab, tmp_path, mixed, "--by", "model", "--only", "launch.roundtrip")
    assert "V100: gpu0" in texts(tab, ".summary")[0]


def test_only_and_backend_choose_what_is_on_it(tab, mixed, tmp_path):
    open_page(tab, tmp_path, mixed, "--by", "model", "--only", "latency", "--backend", "OpenCL")
    (summary,) = texts(tab, ".summary")
    assert "OpenCL" in summary and "latency" in summary
    assert "CUDA" not in summary and "Atomic" not in summary and "Launch" not in summary


def test_each_chart_is_saved_as_an_svg_that_stands_alone(tab, mixed, tmp_path):
    open_page(tab, tmp_path, mixed, "--by", "model")
    saved = tmp_path / "saved"
    saved.mkdir()
    behaviour = {"behavior": "allow", "downloadPath": str(saved)}
    tab.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
    buttons = find(tab, ".summary").find_elements("css selector", "figure .save")
    for button in buttons:
        button.click()
    deadline = time.monotonic() + 60
    while len(list(saved.glob("*.svg"))) < len(buttons) and time.monotonic() < deadline:
        time.sleep(0.05)

    drawings = [ElementTree.parse(file).getroot() for file in saved.glob("*.svg")]
    assert len(drawings) == 4
    for drawing in drawings:
        assert "V100" in "".join(drawing.itertext())
        colours = {each.get(key) for each in drawing.iter() for key in ("fill", "stroke")}
        assert {"rgb(47, 107, 208)", "rgb(221, 135, 20)"} <= colours
        assert not any(each.get("class") for each in drawing.iter())


def test_the_page_replaces_no_other_file(mixed, tmp_path):
    index = tmp_path / "index.html"
    index.write_text("ours")
    shakedown("compare", mixed, "--by", "model", "-o", index, status=2)
    assert index.read_text() == "ours"
    done = shakedown("compare", mixed, "--by", "model", "-o", tmp_path / "a.csv", status=2)
    assert "--format" in done.stderr
