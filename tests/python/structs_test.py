"""The package's structs have the layouts of the headers."""

import ctypes
import re
import subprocess

from tenon import _structs


def facts(struct):
    name = "tenon" + re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), struct.__name__)
    for field, *_ in struct._fields_:
        place = getattr(struct, field)
        yield f"offsetof({name}, {field}) == {place.offset}"
        yield f"sizeof((({name}*)0)->{field}) == {place.size}"
    relation = ">=" if issubclass(struct, _structs.Sized) else "=="
    yield f"sizeof({name}) {relation} {ctypes.sizeof(struct)}"


def test_each_field_is_where_the_header_has_it():
    structs = [
        each
        for each in vars(_structs).values()
        if isinstance(each, type) and hasattr(each, "_fields_") and each is not _structs.Sized
    ]
    assert len(structs) > 20
    checks = [f'_Static_assert({fact}, "");' for struct in structs for fact in facts(struct)]
    checks.append(f'_Static_assert(TENON_SPARE_BYTES == {_structs.SPARE_BYTES}, "");')
    source = "\n".join(["#include <tenon/tenon.h>", *checks])
    command = ["cc", "-fsyntax-only", "-Icapi/include", "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)
