"""Real browsers for the tests of pages."""

import json
import os
import shutil
import socket

import pytest
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright

import rosenblatt


def installed(*names):
    """The path of a browser. Without it the test is skipped, except in CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return path


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """Playwright drives only its own build of Firefox, so this goes through Marionette, which is built in."""
    path, folder = installed("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    driver = Marionette(
        bin=os.path.realpath(path),
        port=port,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "log"),
    )
    driver.start_session()
    driver.set_window_rect(width=1280, height=900)
    yield driver
    driver.quit()
    driver.cleanup()


@pytest.fixture(scope="module")
def browser():
    path = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser, tmp_path):
    """Open a history or a file. Any console error, or any request beyond the file, fails the test."""
    contexts, trouble = [], []

    def open_page(source, address="", **settings):
        """`settings` are those of a Playwright context, such as `has_touch` or `color_scheme`."""
        settings = {"viewport": {"width": 1280, "height": 900}, "offline": True} | settings
        contexts.append(context := browser.new_context(**settings))
        path = source
        if hasattr(source, "save"):
            source.save(path := tmp_path / "page.html")
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url)
        )
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def play(show, tmp_path):
    """Write the live page and open it."""

    def open_page(data=None, address="", screen=None, **options):
        return show(rosenblatt.play(data, tmp_path / "play.html", **options), address, **screen or {})

    return open_page


@pytest.fixture
def run_of():
    """Read the data that Python wrote into a replay page."""
    return lambda page: json.loads(page.text_content("#run"))
