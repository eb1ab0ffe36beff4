# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Code in the docs must be an excerpt of a file that the tests build, and links must resolve."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")])
BLOCK = re.compile(r"(?:<!-- from: (\S+) -->\s*)?```(?:c|cpp|cuda|cmake|opencl)\n(.*?)```", re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), flags=re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Docs(unittest.TestCase):
    def test_code_is_an_excerpt(self):
        blocks = [(page, *block) for page in PAGES for block in BLOCK.findall(page.read_text())]
        self.assertTrue(blocks)
        for page, source, code in blocks:
            with self.subTest(page=page.name, code=code[:60]):
                self.assertTrue(source, "a block needs <!-- from: PATH --> above it")
                words = " ".join((ROOT / source).read_text().split())
                self.assertTrue(" ".join(code.split()) in words, f"not in {source}")

    def test_links_resolve(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
            for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                self.assertTrue(not heading or heading in anchors(target), f"{page}: #{heading}")


if __name__ == "__main__":
    unittest.main()
