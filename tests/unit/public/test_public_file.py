import pytest

from spellout.errors import InputError
from spellout.model.public import PublicMeaning, read_public, write_public

MEANINGS = [
    PublicMeaning("SP", "service pack", 0.5, {"update": 1.0, "patch": 0.25}, ("servicepack",)),
    PublicMeaning("SP", "São Paulo", 0.25, {}),
]
HEADER = '{"spellout_public_format": 1}\n'
ROW = '{"acronym": "SP", "meaning": "service pack", "popularity": 0.5, "context": {}, "variants": []}\n'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "public.jsonl"


def test_meanings_come_back_as_written(path):
    assert write_public(path, MEANINGS) == 2
    assert list(read_public(path)) == MEANINGS


def test_a_file_saved_by_a_windows_editor_reads_the_same(path):
    write_public(path, MEANINGS)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert list(read_public(path)) == MEANINGS


def test_a_write_that_fails_leaves_the_old_file(path):
    def failing():
        yield MEANINGS[1]
        raise InputError("no more")

    write_public(path, MEANINGS)
    with pytest.raises(InputError):
        write_public(path, failing())
    assert list(read_public(path)) == MEANINGS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a file of public meanings"),
        ("SP,service pack\n", "not a file of public meanings"),
        (ROW, "not a file of public meanings"),
        ('{"spellout_public_format": 2}\n', "has format 2"),
        (HEADER + ROW + ROW[:30], "line 3"),
        (HEADER + ROW.replace("0.5", "7"), "line 2"),
        (HEADER + ROW.replace("service pack", " "), "line 2"),
        (HEADER + ROW.replace("[]", '"patch"'), "line 2"),
        (HEADER + ROW.replace("{}", '{"update": -1}'), "line 2"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(path, content, message):
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        list(read_public(path))


def test_a_missing_file_names_the_commands_that_make_one(path):
    with pytest.raises(InputError, match="spellout public build"):
        list(read_public(path))
