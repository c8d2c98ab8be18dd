from html.parser import HTMLParser

from click.testing import CliRunner

from agentsynth.cli import main
from agentsynth.store import Run
from tests.export.runs import say, trajectory, user
from tests.review.episodes import HOSTILE


class Page(HTMLParser):
    def __init__(self, run):
        super().__init__()
        path = run.folder.parent / "page.html"
        done = CliRunner().invoke(main, ["report", str(run.folder), "--html", str(path)])
        assert done.exit_code == 0, done.output
        self.tags, self.attributes, self._parts = [], set(), []
        self.feed(path.read_text())
        self.text = " ".join(" ".join(self._parts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self._parts.append(data)


def test_the_page_has_the_funnel_the_heat_map_plots_and_transcripts(gated):
    page = Page(gated)
    assert "dedup 2 7 exact_duplicate 2" in page.text
    assert "semantic not run: skipped" in page.text
    assert "transient_error 50% of 2" in page.text
    assert "0 never 0 under half 1 half or more 5 always" in page.text
    assert "first requests: 5" in page.text and page.tags.count("polyline") >= 2
    assert "✗ end_state: paid out too much" in page.text and "the deciding turn" in page.text


def test_the_page_loads_nothing_and_holds_no_markup_secret_or_path(tmp_path):
    token = "ghp_" + "a1B2" * 9
    turns = [user(HOSTILE), say("x " * 740 + token)]
    with Run.open(tmp_path / "run", create=True) as run:
        run.add_trajectory(0, trajectory("a", turns, scenario="<img src=x>", modes=("<a href=x>",)))
        run.commit()
        page = Page(run)
    assert "<script>alert(1)</script> {{ 7*7 }}" in page.text and "<img src=x>" in page.text
    assert not {"script", "img", "a", "link"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    for absent in ("\x1b", token[:12], str(tmp_path), "url("):
        assert absent not in page.text


def test_an_empty_run_has_a_page_and_other_files_are_safe(tmp_path):
    with Run.open(tmp_path / "run", create=True) as run:
        assert "0 episodes" in Page(run).text
    arguments = ["report", str(run.folder), "--html", str(run.folder / "run.db")]
    done = CliRunner().invoke(main, arguments)
    assert done.exit_code == 2 and "ends in .html" in done.output
