"""The system's Chromium, for tests."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.store.servers import lacking


# No wider than a module: Playwright keeps an event loop running, which other tests' loops would trip over.
@pytest.fixture(scope="module")
def browser():
    """Import this fixture to use it."""
    program = shutil.which("chromium") or lacking("Chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()
