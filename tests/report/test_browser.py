"""Opens a report in Chromium, and asks it how the page was laid out."""

import html
import json
import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from harness import CommandTest
from made_up import Run, ring, round_robin

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
SKIPPED = 77

# The page has no script, so this one looks at it from a frame around it.
FRAME = """<iframe src="page.html" width="%d" height="600"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, root = page.documentElement;
  const overflows = svg => [...svg.querySelectorAll("text")].filter(text => {
    const inner = text.getBoundingClientRect(), outer = svg.getBoundingClientRect();
    return inner.left < outer.left - 1 || inner.right > outer.right + 1;
  }).map(text => text.textContent);
  const charts = [...page.querySelectorAll("div > svg")];
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title, text: page.body.innerText, scripts: page.scripts.length,
    fetched: frames[0].performance.getEntriesByType("resource").length,
    too_wide: root.scrollWidth > root.clientWidth, cut_off: charts.flatMap(overflows),
    heights: charts.map(svg => svg.getBoundingClientRect().height)});
};</script>"""


class BrowserTest(CommandTest):
    def look(self, width):
        Path("frame.html").write_text(FRAME % width)
        dom = self.execute(
            BROWSER, "--headless", "--disable-gpu", "--no-first-run", "--disable-sync",
            "--disable-background-networking", "--disable-component-update", "--disable-quic",
            "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
            *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={Path.cwd()}/profile",
            "--dump-dom", Path("frame.html").resolve().as_uri()).stdout
        return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom, re.DOTALL)[1]))

    def test_the_page_shows(self):
        places, program = round_robin(4, 4), "</title><script>a()</script>"
        run = Run(places, [ring(places, [1] * 16, 10**7, 100)], program=program)
        report = self.json_of("report", run.write(), "--html", "page.html")
        seen = self.look(700)
        self.assertIn(program, seen["title"])
        self.assertIn(report["verdict"], seen["text"])
        self.assertIn("hiertopo run --traffic run.traffic", seen["text"])
        self.assertEqual([seen[key] for key in ("scripts", "fetched", "too_wide", "cut_off")],
                         [0, 0, False, []])
        self.assertEqual([height > 100 for height in seen["heights"]], [True] * 4)


if __name__ == "__main__":
    if not BROWSER:
        print("skipped: chromium is not installed")
        sys.exit(SKIPPED)
    unittest.main()
