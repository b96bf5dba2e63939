"""The manual stays short, its links lead somewhere, and it agrees with the code."""

import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CODE = "\n".join(file.read_text() for folder in ("include", "examples") for file in (ROOT / folder).rglob("*.?pp"))


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in re.findall("(?m)^#+ (.*)", prose(page))]


class Pages(unittest.TestCase):
    def test_the_manual_has_at_most_22000_words(self):
        self.assertLessEqual(sum(len(page.read_text().split()) for page in PAGES), 22_000)

    def test_each_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for file, anchor in re.findall(r"(?<!\[)\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_links_to_each_page(self):
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])], [])

    def test_the_pages_that_the_code_names_exist(self):
        self.assertEqual([page for page in re.findall(r"docs/[\w-]+\.md", CODE) if not (ROOT / page).exists()], [])

    def test_the_files_of_the_architecture_exist(self):
        files = [str(file) for folder in ("include", "examples", "tests") for file in (ROOT / folder).rglob("*")]
        named = re.findall(r"`(\w[\w/]+\.[ch]pp)`", prose(ROOT / "docs/architecture.md"))
        self.assertTrue(named)
        self.assertEqual([name for name in named if not any(file.endswith("/" + name) for file in files)], [])

    def test_one_table_has_each_variable(self):
        read = set(re.findall(r'"(PAPIARY_\w+)"', CODE)) - {"PAPIARY_WATCHER"} | {"PAPI_EVENTS", "PAPI_MULTIPLEX"}
        self.assertEqual(set(re.findall(r"(?m)^\| `(PAPI\w+)` \|", prose(ROOT / "docs/environment.md"))), read)


unittest.main()
