"""A model and its external data in a Hugging Face cache, laid out by the hub's own functions."""

import hashlib

import numpy as np
import onnx
import pytest
from huggingface_hub.file_download import _create_symlink
from huggingface_hub.utils import _shared_blobs

from tenon import Model, Runner, TenonError
from tests.onnx.forms import floats, parsed

WEIGHTS = floats(3, 4)
SECRET = floats(5, 6)


def model_bytes(location):
    model = parsed("g () => (w) <float[2] w = {0, 0}> {}", 21).model
    (weights,) = model.graph.initializer
    weights.ClearField("float_data")
    weights.data_location = onnx.TensorProto.EXTERNAL
    weights.external_data.add(key="location", value=location)
    return model.SerializeToString()


def store(cache, name, contents, *, shared, repository="models--a--b"):
    """Gives the file's path in the snapshot."""
    digest = hashlib.sha256(contents).hexdigest()
    blob = cache / repository / "blobs" / digest
    pointer = cache / repository / "snapshots" / "0" / name
    for folder in (blob.parent, pointer.parent):
        folder.mkdir(parents=True, exist_ok=True)
    blob.write_bytes(contents)
    if shared:
        assert _shared_blobs.publish_blob_to_shared_store(
            blob_path=str(blob), xet_hash=digest, cache_dir=cache, expected_size=len(contents)
        )
    _create_symlink(str(blob), str(pointer), new_blob=not shared)
    return pointer


def weights_of(path):
    return Runner(Model(path)).run_list({})[0]


def expect_refusal(path):
    with pytest.raises(TenonError, match="a link that leaves the model's folder"):
        Model(path)


@pytest.mark.parametrize("model_is_shared", [False, True])
@pytest.mark.parametrize("data_is_shared", [False, True])
def test_it_loads_wherever_the_blobs_are(tmp_path, model_is_shared, data_is_shared):
    model = store(tmp_path, "onnx/model.onnx", model_bytes("data"), shared=model_is_shared)
    data = store(tmp_path, "onnx/data", WEIGHTS.tobytes(), shared=data_is_shared)
    assert (model.resolve().parent != data.resolve().parent) == (model_is_shared or data_is_shared)
    np.testing.assert_array_equal(weights_of(model), WEIGHTS)


def test_it_loads_through_the_users_own_links(tmp_path):
    (tmp_path / "disk").mkdir()
    cache = tmp_path / "cache"
    cache.symlink_to("disk")
    (tmp_path / "mine").mkdir()
    for name, contents in (("model.onnx", model_bytes("data")), ("data", WEIGHTS.tobytes())):
        (tmp_path / "mine" / name).symlink_to(store(cache, name, contents, shared=True))
    np.testing.assert_array_equal(weights_of(tmp_path / "mine/model.onnx"), WEIGHTS)


def test_another_repositorys_blob_is_out_of_reach(tmp_path):
    model = store(tmp_path, "model.onnx", model_bytes("data"), shared=True)
    other = store(tmp_path, "data", SECRET.tobytes(), shared=True, repository="models--c--d")
    for target in (other, other.resolve()):
        model.with_name("data").symlink_to(target)
        expect_refusal(model)
        model.with_name("data").unlink()


def test_a_repositorys_blob_cannot_lead_out_of_the_store(tmp_path):
    model = store(tmp_path, "model.onnx", model_bytes("data"), shared=True)
    blob = store(tmp_path, "data", WEIGHTS.tobytes(), shared=True).resolve()
    secret = tmp_path / "private" / "ab" / "token"
    secret.parent.mkdir(parents=True)
    secret.write_bytes(SECRET.tobytes())
    blob.unlink()
    blob.symlink_to(secret)
    expect_refusal(model)


def test_a_folder_that_the_hub_has_not_marked_is_no_store(tmp_path):
    model = store(tmp_path, "model.onnx", model_bytes("data"), shared=False)
    store(tmp_path, "data", WEIGHTS.tobytes(), shared=True)
    (tmp_path / "blobs" / _shared_blobs.SHARED_BLOBS_MARKER_NAME).unlink()
    expect_refusal(model)


def test_a_link_to_the_store_does_not_make_a_cache(tmp_path):
    cache, unpacked = tmp_path / "cache", tmp_path / "unpacked"
    secret = store(cache, "data", SECRET.tobytes(), shared=True).resolve()
    model = store(unpacked, "model.onnx", model_bytes("data"), shared=False)
    (unpacked / "blobs").symlink_to(cache / "blobs")
    blob = model.resolve().with_name("data")
    blob.symlink_to(unpacked / secret.relative_to(cache))
    model.with_name("data").symlink_to(blob)
    expect_refusal(model)
