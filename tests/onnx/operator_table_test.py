from tests.onnx import operator_table


def test_the_page_is_what_the_catalog_gives():
    """Otherwise run: tools/bazel run //tests/onnx:update_operator_table"""
    assert operator_table.PAGE.read_text() == operator_table.text()
