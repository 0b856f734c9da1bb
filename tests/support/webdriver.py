"""Drives Debian's Chromium and Firefox alike. Playwright drives only a Firefox of its own."""

from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.browser import FLAGS
from tests.support.skips import require_program
from tools.provision import provide_geckodriver


def start_browser(name: str) -> webdriver.Remote:
    if name == "firefox":
        firefox = webdriver.FirefoxOptions()
        firefox.binary_location = require_program("firefox-esr")
        firefox.add_argument("-headless")
        return webdriver.Firefox(firefox, webdriver.FirefoxService(str(provide_geckodriver())))
    chrome = webdriver.ChromeOptions()
    chrome.binary_location = require_program("chromium")
    for flag in ("--headless", "--no-sandbox", *FLAGS):
        chrome.add_argument(flag)
    return webdriver.Chrome(chrome, webdriver.ChromeService(require_program("chromedriver")))


class Tab:
    """A report in a window of a given inner width, and 800 pixels high."""

    def __init__(self, driver: webdriver.Remote, report: Path, width: int, address: str = ""):
        self.driver = driver
        driver.get("about:blank")
        if self.run("return [innerWidth, innerHeight]") != [width, 800]:
            frame = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
            driver.set_window_size(width + frame[0], 800 + frame[1])
            self.wait(lambda: self.run("return innerWidth") == width)
        driver.get(report.as_uri() + address)
        self.wait_until_ready()

    def wait(self, condition):
        return WebDriverWait(self.driver, 60, poll_frequency=0.02).until(lambda _: condition())

    def wait_until_ready(self) -> None:
        self.wait(lambda: self.all("body[data-ready]") or "cannot" in self.text("#title"))
        assert "cannot" not in self.text("#title")

    def run(self, script: str, *arguments: object):
        return self.driver.execute_script(script, *arguments)

    def one(self, selector: str, text: str = ""):
        found = self.all(selector)
        return next(
            e for e, shown in zip(found, self.texts(selector), strict=True) if text in shown
        )

    def all(self, selector: str) -> list:
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText ?? '')"
        return self.run(script, selector)

    def text(self, selector: str) -> str:
        return "\n".join(self.texts(selector))

    def click(self, selector: str, text: str = "") -> None:
        self.in_view(self.one(selector, text)).click()

    def in_view(self, element):
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def press(self, *keys: str) -> None:
        self.actions().send_keys(*keys).perform()

    def actions(self) -> webdriver.ActionChains:
        return webdriver.ActionChains(self.driver, duration=0)
