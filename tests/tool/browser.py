"""Opens pages in headless Chromium, for what their markup cannot show. See stored_case.py for the arguments."""

import os
import shutil

from made_up import job, metrics, over_ranks, region, report, series
from runs import run_cases
from stored_case import CASES, StoredCase

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None

# What is wrong with the layout, in words.
FAULTS = """
    const faults = [];
    const all = (selector, root = document) => [...root.querySelectorAll(selector)].filter(each => each.checkVisibility());
    const box = element => element.getBoundingClientRect();
    const ink = element => { const range = new Range; range.selectNodeContents(element); return range.getBoundingClientRect(); };
    const width = document.documentElement.clientWidth;
    if (document.documentElement.scrollWidth > width) faults.push('the page is too wide');
    for (const sheet of all('.sheet')) {
      const rows = all('.rows .row', sheet);
      const headings = [...sheet.querySelector('.head .row').children].slice(-rows[0].children.length);
      for (const row of rows) [...row.children].forEach((cell, i) => {
        const [own, heading] = [box(cell), box(headings[i])];
        if (Math.abs(own.right - heading.right) > 1 || Math.abs(own.top - box(row).top) > 1)
          faults.push('under the wrong heading: ' + cell.textContent);
        if (cell.textContent && (ink(cell).left < own.left - 1 || ink(cell).right > Math.min(own.right, width) + 1))
          faults.push('cut: ' + cell.textContent);
        if (cell.matches('.bar') && !headings[i].textContent) faults.push('a bar without a heading');
      });
    }
    for (const plot of all('svg')) {
      const labels = all('text', plot);
      labels.forEach((label, i) => {
        const own = box(label);
        if (own.left < 0 || own.right > width) faults.push('cut: ' + label.textContent);
        for (const other of labels.slice(i + 1).map(box))
          if (own.left < other.right && other.left < own.right && own.top < other.bottom && other.top < own.bottom)
            faults.push('overlaps: ' + label.textContent);
      });
      all('.plain', plot).map(box).forEach((bar, i, bars) => {
        if (bar.height < 2 || bar.width < 1 || (i > 0 && bar.left - bars[i - 1].right < 0.9)) faults.push('bar ' + i + ' is not seen');
      });
    }
    for (const each of all('body *'))
      if (parseFloat(getComputedStyle(each).fontSize) < 7 * 96 / 72) faults.push('under 7 pt: ' + each.textContent);
    return faults;"""


def large_report():
    """Of 256 ranks, with many events and long names. The region `hidden` starts folded."""
    def row(path, times):
        own = region(path, times, instructions=123456789)
        return own | dict(statistics=own["statistics"] + [over_ranks(*[98765] * 256)] * 6, time_by_rank=series(*times),
                          time_by_visit=series(*range(1, 33)))

    regions = [row(["main"], [100] * 256), row(["main", "folded"], [1.5] * 256), row(["main", "folded", "hidden"], [1.4] * 256),
               row(["main", "uneven " + "name" * 30], [1e-6] + [20] * 254 + [40]),
               *[row(["main", f"part {i}"], [0.5] * 256) for i in range(98)]]
    events = metrics("calls", "time", "PAPI_TOT_INS", "PAPI_TOT_CYC", *[f"A_RATHER_LONG_EVENT_{i}" for i in range(6)])
    return report(regions, participants=256, metrics=events)


class Browser(StoredCase):
    def setUp(self):
        super().setUp()
        driver, chromium = shutil.which("chromedriver"), shutil.which("chromium")
        if not (webdriver and driver and chromium):
            self.skipTest("no chromium, chromedriver or selenium")
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        for flag in ["headless", "disable-gpu", "disable-dev-shm-usage", "disable-background-networking",
                     "disable-component-update", "disable-sync", *["no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument("--" + flag)
        self.browser = webdriver.Chrome(service=Service(driver), options=options)
        self.addCleanup(self.browser.quit)

    def open(self, name, media="screen", width=800):
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dict(media=media))
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     dict(width=width, height=600, deviceScaleFactor=1, mobile=False))
        self.browser.get((self.folder / name).as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def is_seen(self, selector):
        return self.browser.execute_script("return document.querySelector(arguments[0]).checkVisibility()", selector)

    def test_the_pages_can_be_read_and_used(self):
        large = self.store("large.json", large_report())
        runs = [self.store(f"{ranks}.json", job(ranks, {"solve": 100 / ranks}, {"MPI_Send": 1})) for ranks in (1, 96, 100, 120, 128)]
        self.call("convert", large, "report.html")
        self.call("compare", large, large, "--output", "compare.html")
        self.call("scale", *runs, "--output", "scale.html")
        for name in ["report.html", "compare.html", "scale.html"]:
            self.open(name)
            self.assertEqual(self.browser.execute_script(FAULTS), [], name)

        hidden = "#r2"
        self.open("report.html", "print", 718)  # A4, less its margins.
        self.assertEqual(self.browser.execute_script(FAULTS), [], "in print")
        self.assertTrue(self.is_seen(hidden), "a folded row is printed")

        self.open("report.html")
        webdriver.ActionChains(self.browser).send_keys(2 * webdriver.Keys.TAB).perform()
        self.assertEqual(self.browser.switch_to.active_element, self.find("#r0 + details > summary"))
        self.assertFalse(self.is_seen(hidden))
        self.find(f".flames a[href='{hidden}']").click()
        self.assertTrue(self.is_seen(hidden), "a click on a box opens its row")
        self.find("#r1 > :last-child").click()
        self.assertTrue(self.is_seen(hidden), "a click on a number does not fold its row")
        self.find("#r1 + details > summary").click()
        self.assertFalse(self.is_seen(hidden))


run_cases(CASES)
