"""Real browsers for the tests of pages."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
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
