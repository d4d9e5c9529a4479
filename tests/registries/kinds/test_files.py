import os

from tests.support.harvest import harvest, unread_sources


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")
    return folder


def test_every_file_is_read_and_folders_become_datasets(store, tmp_path):
    folder = make(tmp_path / "data", "top.csv", "a/x.nt", "a/x.ttl", "a/b/c/.y", "d/e/it's é.nt", ".git/HEAD")
    catalogue = harvest(store, folder)
    assert catalogue.names() == [".y", "it%27s%20%C3%A9.nt", "top.csv", "x.nt", "x.ttl"]
    for each in catalogue.distributions.values():
        assert each.trusted and each.rdf and not (each.skip_reason or each.spare_of or each.unlabelled)
    parents = {dataset.id: dataset.parent for dataset in catalogue.datasets}
    assert parents == {"data": "", "a": "", "a/b/c": "a", "d": "", "d/e": "d"}
    assert all(dataset.inferred for dataset in catalogue.datasets)


def test_the_output_folder_is_passed_over(store, tmp_path):
    folder = make(tmp_path / "data", "a.nt", "out/dump.nt", "out/mine.nt")
    assert harvest(store, folder, out=folder / "out").names() == ["a.nt"]
    assert harvest(store, folder / "out", out=folder / "out").names() == ["mine.nt"]


def test_a_folder_that_is_its_own_output_loses_only_the_outputs(store, tmp_path):
    outputs = "summary.json", "run.json", "report/index.html", "failed/dump.nt", "failed/report/index.html"
    folder = make(tmp_path / "data", "mine.json", "blobs/b.nt", "failed/f.nt", *outputs)
    assert harvest(store, folder, out=folder).names() == ["b.nt", "f.nt", "mine.json"]


def test_links_are_followed_but_not_in_circles_and_pipes_are_left(store, tmp_path):
    folder = make(tmp_path / "data", "a/x.nt")
    (folder / "a/up").symlink_to(folder)
    (folder / "other").symlink_to(make(tmp_path / "elsewhere", "y.nt"))
    (folder / "dangling.nt").symlink_to(tmp_path / "gone")
    os.mkfifo(folder / "pipe")
    assert harvest(store, folder).names() == ["dangling.nt", "x.nt", "y.nt"]


def test_odd_names_make_sound_keys(store, tmp_path):
    folder = make(tmp_path / "data", "a\x1eb/c\n.nt", os.fsdecode(b"\xff/\xfe.nt"))
    catalogue = harvest(store, folder)
    assert catalogue.names() == ["%FE.nt", "c%0A.nt"]
    assert all(dataset.id.isprintable() for dataset in catalogue.datasets)


def test_a_file_named_twice_is_one_distribution_of_both_sources(store, tmp_path):
    folder = make(tmp_path / "data", "a.nt")
    (distribution,) = harvest(store, folder, folder / "a.nt").distributions.values()
    assert distribution.sources == ("a.nt", "data")
    assert len(distribution.datasets) == len(distribution.listings) == 2


def test_a_folder_that_is_gone_is_unread_and_keeps_its_listing(store, tmp_path):
    folder = make(tmp_path / "data", "a.nt")
    harvest(store, folder)
    folder.rename(tmp_path / "moved")
    catalogue = harvest(store, folder)
    assert catalogue.names(lambda each: each.kept) == ["a.nt"]
    assert "No such file" in unread_sources(store)["data"]


def test_urls_of_one_host_are_one_dataset_and_directories_its_subsets(store):
    urls = [f"http://example.org/{path}" for path in ("a.nt", "a.ttl", "x/y/b.html")]
    catalogue = harvest(store, *urls)
    assert [(each.id, each.parent) for each in catalogue.datasets] == [
        ("example.org", ""),
        ("example.org/x/y", "example.org"),
    ]
    assert catalogue.names(lambda each: not each.skip_reason and not each.spare_of) == [
        "a.nt",
        "a.ttl",
        "b.html",
    ]
    assert [each.source for each in catalogue.repositories] == ["example.org"]
