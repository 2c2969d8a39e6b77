"""Usage: check_abi.py BUILD WIRESHARK_HEADERS SDK

The official Wireshark is built with MSVC, and our files with MinGW. This checks that both compilers
lay out each structure of Wireshark and GLib alike, and that our files ask for no DLL that is
missing. clang's MSVC target stands in for MSVC.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
HOST = "x86_64-w64-mingw32"
# msvcrt.dll is not among them: it has another heap and other files than Wireshark's C runtime.
PRESENT_DLLS = re.compile(
    r"(lib(wireshark|wiretap|wsutil)|glib-2\.0-0"
    r"|api-ms-win-crt-.*|kernel32|advapi32|shell32|ws2_32)\.dll",
    re.IGNORECASE,
)
RECORD = re.compile(r"^ +0 \| ((?:struct |union )?\w+)\n((?:.*\|   .*\n)+)", re.MULTILINE)
MEMBER = re.compile(r"^ *\d+(:\d+-\d+)? \|   \S.*?\b(\w+)$", re.MULTILINE)


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def included_headers() -> str:
    """The lines with which the product includes Wireshark's headers."""
    files = [
        path for part in ("plugin", "tools", "common") for path in ROOT.glob(f"{part}/**/*.[ch]")
    ]
    pattern = r"#include <(?:epan|wiretap|wsutil)/.*>\n"
    lines = {line for path in files for line in re.findall(pattern, path.read_text())}
    return "#include <epan/packet.h>\n#include <epan/prefs.h>\n" + "".join(sorted(lines))


def probe(number: int, record: str, members: str) -> str:
    """Data in a section of its own: the sizes and offsets, and a copy with each bit field set."""
    numbers, bit_fields = [f"sizeof({record})", f"_Alignof({record})"], []
    for bits, name in MEMBER.findall(members):
        if bits:
            bit_fields.append(f"{{.{name} = -1}}")
        else:
            numbers.append(f"__builtin_offsetof({record}, {name})")
    declared, values = f"size_t numbers[{len(numbers)}];", "{" + ", ".join(numbers) + "}"
    if bit_fields:
        declared += f" {record} copies[{len(bit_fields)}];"
        values += ", {" + ", ".join(bit_fields) + "}"
    section = f'__attribute__((section(".p{number}")))'
    return f"{section} struct {{ {declared} }} probe{number} = {{{values}}};\n"


def sections_of(compiler: list[str], source: Path) -> dict[int, str]:
    """The bytes of each probe, without the zeros that pad a section."""
    output_of(*compiler, "-c", source, "-o", source.with_suffix(".o"))
    listing = output_of(f"{HOST}-objdump", "--full-contents", source.with_suffix(".o"))
    return {
        int(number): "".join(re.findall(r"^ \w+ (.{35})", lines, re.M)).replace(" ", "").rstrip("0")
        for number, lines in re.findall(r"section \.p(\d+):\n((?: .*\n)+)", listing)
    }


def differing_structures(headers: Path, sdk: Path, source: Path) -> list[str]:
    folders = (headers, sdk / "include/glib-2.0", sdk / "lib/glib-2.0/include", sdk / "include")
    options = ["-w", "-std=gnu11", "-D_UCRT", *(f"-I{folder}" for folder in folders)]
    # MSVC's own headers are not free, so MinGW's declare the C runtime for both.
    msvc = ["clang", "--target=x86_64-pc-windows-msvc", "-fno-ms-compatibility", "-U_MSC_VER"]
    msvc += ["-fgnuc-version=12", "-D__MINGW32__", "-D__MINGW64__", *options]
    msvc += ["-idirafter", f"/usr/{HOST}/include"]
    dump = ["-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete", str(source)]
    source.write_text("#include <winsock2.h>\n#include <windows.h>\n")
    of_windows = dict(RECORD.findall(output_of(*msvc, *dump)))
    source.write_text(included_headers())
    of_all = dict(RECORD.findall(output_of(*msvc, *dump)))
    records = [(name, members) for name, members in of_all.items() if name not in of_windows]
    probes = (probe(number, *record) for number, record in enumerate(records))
    source.write_text(included_headers() + "".join(probes))
    theirs, ours = sections_of(msvc, source), sections_of([f"{HOST}-gcc-posix", *options], source)
    print(f"Compared the layout of {len(records)} structures")
    return [name for number, (name, _) in enumerate(records) if theirs[number] != ours[number]]


def missing_dlls(build: Path) -> list[str]:
    files = [*build.glob("plugins/*/epan/*.dll"), *build.glob("bin/*")]
    names = re.findall(r"DLL Name: (\S+)", output_of(f"{HOST}-objdump", "-p", *files))
    return sorted({name for name in names if not PRESENT_DLLS.fullmatch(name)})


def main() -> None:
    build, headers, sdk = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        differing = differing_structures(headers, sdk, Path(folder) / "probe.c")
    problems = [f"MSVC and MinGW lay out {name} differently" for name in differing]
    problems += [f"Neither Wireshark nor Windows has {name}" for name in missing_dlls(build)]
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
