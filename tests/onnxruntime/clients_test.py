"""Unchanged clients give the same results on Tenon's library as on ONNX Runtime's own."""

import ctypes
import re

import numpy as np
import pytest

from tests.onnxruntime import tour_models
from tests.onnxruntime.programs import CLIENTS, THEIRS, Programs


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Programs(tmp_path_factory.mktemp("user"))
    tour_models.write(user.folder)
    return user


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client(user, client):
    ours, theirs = (np.array(user.use(client, ours=side)["result"]) for side in (True, False))
    assert theirs.size >= 4
    assert ours.shape == theirs.shape
    tolerance = 0 if client.endswith("Silero") else 1e-4  # It gives positions.
    assert np.linalg.norm(ours - theirs) <= tolerance * np.linalg.norm(theirs)


@pytest.mark.parametrize("way", ["loaded", "linked"])
def test_the_tour_of_ort(user, way):
    def tour(way, library):
        env = {"ORT_DYLIB_PATH": str(library)}
        return user.run(user.built(way) / "tour", env=env).splitlines()

    (our_name, *ours), (their_name, *theirs) = tour(way, user.ours), tour("loaded", THEIRS)
    assert "Tenon" in our_name
    assert "Tenon" not in their_name
    assert ours == theirs


def test_only_the_entry_points_are_exported(user):
    listed = user.run("nm", "--dynamic", "--defined-only", user.ours)
    names = set(re.findall(r"^\w+ [^A] (\S+)", listed, re.MULTILINE))
    assert names == {"OrtGetApiBase", "OrtSessionOptionsAppendExecutionProvider_CPU"}


def test_each_version_has_a_full_table_and_a_missing_entry_gives_its_name(user):
    pointers = ctypes.POINTER(ctypes.c_void_p)
    base = ctypes.CFUNCTYPE(pointers)(("OrtGetApiBase", ctypes.CDLL(user.ours)))()
    api_of = ctypes.CFUNCTYPE(pointers, ctypes.c_uint32)(base[0])
    assert all(all(api_of(version)[:512]) for version in range(1, 33))
    assert not api_of(33)
    _, get_code, get_message, *_, enable_profiling = api_of(1)[:15]
    status = ctypes.CFUNCTYPE(ctypes.c_void_p)(enable_profiling)()
    message = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p)(get_message)(status)
    assert message == b"EnableProfiling is not implemented by Tenon"
    assert ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(get_code)(status) == 9
