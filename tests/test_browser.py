"""JupyterLab in Chromium, started by `labkit start`, with no model."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

pytestmark = pytest.mark.browser

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def lab_url(tmp_path):
    with socket.socket() as placeholder:
        placeholder.bind(("127.0.0.1", 0))
        port = placeholder.getsockname()[1]
    homes = {f"JUPYTER_{part}_DIR": str(tmp_path / part) for part in ("CONFIG", "DATA", "RUNTIME")}
    program = Path(sys.executable).with_name("labkit")
    options = ["--no-browser", f"--port={port}", "--IdentityProvider.token=test"]
    process = subprocess.Popen(
        [program, "start", tmp_path / "course", "--", *options], env=os.environ | homes
    )
    try:
        url = f"http://127.0.0.1:{port}"
        Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.3), reraise=True)(httpx.get, f"{url}/api")
        yield url
    finally:
        process.terminate()
        process.wait()


def test_start_opens_lesson_1_and_the_widgets_of_lessons_4_6_and_9_work(lab_url):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 1200})
        page.goto(f"{lab_url}/?token=test")
        expect(page.get_by_role("heading", name="1. A fixed chain")).to_be_visible()

        def run_all(lesson):
            page.goto(f"{lab_url}/lab/workspaces/{lesson}/tree/notebooks/{lesson}.ipynb")
            expect(page.get_by_text("| Idle")).to_be_visible()
            page.get_by_role("menuitem", name="Run", exact=True).click()
            page.get_by_text("Run All Cells", exact=True).click()

        run_all("04_description_ablation")
        status, bars = page.locator(".lab-status"), page.locator(".lab-bar")
        expect(status).to_contain_text("recorded")
        expect(page.get_by_text("| Idle")).to_be_visible()
        expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

        before = bars.all_text_contents()
        page.get_by_label("Start from").select_option("misleading")
        box = page.get_by_label("web_search", exact=True)
        expect(box).to_have_value(re.compile("^Use first"))
        expect(bars.filter(has_text="(+").first).to_be_attached()
        assert bars.all_text_contents() != before

        box.fill("Words that were never recorded.")
        page.get_by_role("button", name="Update the bars").click()
        expect(status).to_contain_text("needs a live model")
        page.get_by_label("Start from").select_option("vague")
        expect(bars).to_have_count(len(before))
        assert not page.get_by_text("Jupyter news").count()

        run_all("06_chain_or_agent")
        page.locator("button[title^='native, compound'][title*='wrong']").click(timeout=120_000)
        expect(page.get_by_text("Expected 7.5. The")).to_be_visible()

        run_all("09_agents_together")
        expect(page.get_by_text("Refunds in the scratch ledger: 0")).to_be_attached()
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.get_by_role("button", name="Approve").first.dblclick()
        expect(page.get_by_text("Refunds in the scratch ledger: 1")).to_be_attached()
        expect(page.get_by_role("button", name="Approve").first).to_be_disabled()
