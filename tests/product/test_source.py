"""What the layout of the code promises, and the mistakes in it that must not pass in silence."""

import graphlib
import re
import shutil
import subprocess

import pytest

from helpers.programs import ROOT, recipes

SOURCES = [
    path for folder in ("common", "plugin", "tools") for path in (ROOT / folder).rglob("*.[ch]")
]
INTERNALS = r"ref_type|PTREE_DATA|->(first|last)_child|conversation->last_frame|->pi\b"
CHECKER = """#include <stdio.h>
#include "common/row_check.h"
int main(void)
{
    mq_field_t row;
    const char *wrong = mq_check_rows(&row);
    puts(wrong ? wrong : "");
}
"""
WRONG_ROWS = [
    ("FIELD(MQMD, GroupId, BYTES(24), SINCE(2))", "FIELD(MQMD, GroupId, BYTES(24), SINCE(5))"),
    ("FIELD(MQMD, Priority, INT,", "FIELD(MQMD, Priority, INT, TIMES(3),"),
    ("FIELD(MQDLH, Format,", "FIELD(MQDLH, Spare, INT)\nFIELD(MQDLH, Format,"),
    ("FIELD(MQWIH, Reserved,", "FIELD(MQMD, Reserved,"),
    ("FIELD(MQRFH, NameValueString, STRING)", "FIELD(MQRFH, A, STRING)\nFIELD(MQRFH, B, INT)"),
]


def includes():
    for path in SOURCES:
        for name in re.findall(r'#include "(.*\.h)"', path.read_text()):
            if name == "ibmmq_features.h":
                continue
            places = (folder / name for folder in (path.parent, ROOT / "plugin", ROOT))
            yield path.relative_to(ROOT), next(p for p in places if p.exists()).relative_to(ROOT)


def assert_no_circle(edges):
    graph = graphlib.TopologicalSorter()
    for user, used in edges:
        if user != used:
            graph.add(user, used)
    assert len([*graph.static_order()]) > 2


def test_no_circle_between_files_or_between_folders():
    assert_no_circle((user.with_suffix(""), used.with_suffix("")) for user, used in includes())
    for depth in (1, 2, 3):
        assert_no_circle(
            (user.parts[:depth], used.parts[:depth])
            for user, used in includes()
            if min(len(user.parts), len(used.parts)) > depth
        )


def test_no_two_headers_of_one_program_share_a_guard():
    for program in ("plugin", "tools"):
        parts = {"common", program}
        names = [
            p.name for p in SOURCES if p.suffix == ".h" and parts & {*p.relative_to(ROOT).parts}
        ]
        assert len(names) > 10 and len(names) == len(set(names))


def test_no_test_imports_another():
    modules = [*(ROOT / "tests").rglob("*.py")]
    assert (
        modules
        and [p for p in modules if re.search(r"(?m)^(from|import) \S*test_", p.read_text())] == []
    )


def test_only_the_files_that_a_public_build_leaves_out_look_inside_epan():
    found = {path.name for path in SOURCES if re.search(INTERNALS, path.read_text())}
    assert {name for name in found if "_internal." not in name} == {"internals.h", "sandbox.h"}
    users = [path.name for path in SOURCES if "/sandbox.h" in path.read_text()]
    assert users and all(name.endswith("_internal.c") for name in users)


def compile_c(*arguments, cwd):
    return subprocess.run(["cc", *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("right, wrong", [("", ""), *WRONG_ROWS])
def test_a_wrong_row_is_named(right, wrong, tmp_path):
    """Each copy of the tables also has the header that the manual adds."""
    for folder in ("fields", "common"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    rows = tmp_path / "fields" / "structures" / "headers.def"
    formats = tmp_path / "fields" / "formats.def"
    new_rows, new_format = recipes(ROOT / "docs" / "architecture.md", "c")
    assert right in rows.read_text()
    rows.write_text(rows.read_text().replace(right, wrong) + new_rows)
    formats.write_text(formats.read_text() + new_format)
    (tmp_path / "main.c").write_text(CHECKER)
    built = compile_c("-I.", "main.c", "common/row_check.c", "fields/schema.c", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    assert bool(subprocess.check_output(tmp_path / "a.out").strip()) == bool(wrong)
