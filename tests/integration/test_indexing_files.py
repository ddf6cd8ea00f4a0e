"""A folder of files as people have them, through `spellout index` into a real node."""

import subprocess
import sys

import docx


def spellout(node, *arguments, piped=None):
    command = [sys.executable, "-m", "spellout", *map(str, arguments), "--url", node.url]
    return subprocess.run(command, input=piped, capture_output=True, text=True)


def test_a_folder_indexed_again_makes_no_duplicates_and_a_bad_file_stops_nothing(node, index_name, tmp_path):
    text = "Install the latest SP and reboot."
    (tmp_path / "a.pdf").write_text("Not a PDF.")
    (tmp_path / "b.csv").write_bytes(f"\ufeffExport\r\nTitle;Body\r\nOne;{text}\r\nTwo;{text}\r\n".encode())
    (tmp_path / "c.html").write_text(f"<title>Three</title><p>{text}")
    (tmp_path / "d.eml").write_text(f"Subject: Four\n\n{text}")
    document = docx.Document()
    document.add_paragraph(text)
    document.save(tmp_path / "Five.docx")

    assert spellout(node, "setup", index_name).returncode == 0
    for _ in range(2):
        result = spellout(node, "index", index_name, tmp_path)
        assert result.returncode == 1
        assert "a.pdf is not a readable PDF" in result.stderr
    twice = f'{{"title": "Six", "body": "{text}"}}\n' * 2
    assert "Indexed 1 document " in spellout(node, "index", index_name, "-", piped=twice).stdout

    query = {"query": {"match_phrase": {"spellout.meanings": "service pack"}}, "size": 20}
    hits = node.call("POST", f"/{index_name}/_search", query)["hits"]["hits"]
    assert sorted(hit["_source"]["title"] for hit in hits) == ["Five", "Four", "One", "Six", "Three", "Two"]
