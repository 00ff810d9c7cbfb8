"""Opens a run's page, away from its folder, in Chromium."""

import base64
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

options = webdriver.ChromeOptions()
options.binary_location = shutil.which("chromium")
for argument in ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--window-size=1300,900"]:
    options.add_argument(argument)
options.set_capability("goog:loggingPrefs", {"browser": "ALL"})

with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
    browser.get(Path(sys.argv[1]).as_uri())

    def find(selector):
        return browser.find_elements(By.CSS_SELECTOR, selector)

    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert "no clear difference" in find(".verdict")[0].text
    assert "<b>=1+1" in [cell.text for cell in find("td")]
    assert not find("b")
    for chart in ["penetrance", "against-seconds", "profile", "instances", "slice-1", "tree-1"]:
        assert find(f"#{chart} svg")[0].size["width"] > 400

    link = find("a[download='results.csv']")[0].get_attribute("href")
    assert base64.b64decode(link.split(",")[1]).startswith(b"method,solved")

    tiles = find(".player")[0].find_elements(By.TAG_NAME, "span")
    before = [tile.get_attribute("style") for tile in tiles]
    find(".player button")[0].click()
    WebDriverWait(browser, 30).until(lambda _: find(".player output")[0].text.startswith("Move"))
    assert len(tiles) == 8
    assert [tile.get_attribute("style") for tile in tiles] != before
    assert browser.get_log("browser") == []
