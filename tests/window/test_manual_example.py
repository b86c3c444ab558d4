from support.manual import run_examples


def test_the_window_test_of_the_development_page(window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples("maintainers/development.md")["test_w_walks"](window)
    assert (tmp_path / "walking.png").exists()
