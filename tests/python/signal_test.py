"""Ctrl-C, and other threads, during a run. The test of the wheel runs this too."""

import asyncio
import os
import signal
import threading

import onnx.parser
import pytest

from tenon import Canceller, Model, Runner, Status, TenonError

LOOP = """<ir_version: 10, opset_import: ["": 21]>
g (int64 trips) => (float[1] y) <float[1] x = {1}> {
  y = Loop(trips, , x) <body = b (int64 i, bool go, float[1] v) => (bool on, float[1] w) {
    on = Identity(go)  w = Neg(v)
  }>
}"""
FOR_EVER = {"trips": 2**63 - 1}


@pytest.fixture
def runner():
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    runner = Runner(Model(onnx.parser.parse_model(LOOP).SerializeToString(), keep_weights=True))
    runner.set_deadline(60)
    yield runner
    signal.signal(signal.SIGINT, handler)


def soon(action, *arguments):
    """It can only happen if the run gives up the GIL."""
    threading.Timer(0.1, action, arguments).start()


@pytest.mark.parametrize("method", ["run", "verify"])
def test_ctrl_c_stops_a_run_and_the_next_one_works(runner, method):
    for _ in range(2):
        soon(os.kill, os.getpid(), signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            getattr(runner, method)(FOR_EVER)
        assert runner.run({"trips": 3})["y"] == -1


def test_a_handler_that_raises_nothing_lets_the_run_go_on(runner):
    canceller, handled = Canceller(), []
    signal.signal(signal.SIGINT, lambda *_: soon(lambda: handled.append(1) or canceller.cancel()))
    runner.set_canceller(canceller)
    soon(os.kill, os.getpid(), signal.SIGINT)
    with pytest.raises(TenonError) as stop:
        runner.run(FOR_EVER)
    assert (stop.value.status, handled) == (Status.CANCELLED, [1])


def test_asyncio_still_gets_its_signals(runner):
    async def main():
        arrived, canceller = asyncio.Event(), Canceller()
        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, arrived.set)
        runner.set_canceller(canceller)
        soon(lambda: os.kill(os.getpid(), signal.SIGUSR1) or soon(canceller.cancel))
        with pytest.raises(TenonError, match="CANCELLED"):
            runner.run(FOR_EVER)
        await asyncio.wait_for(arrived.wait(), 60)

    asyncio.run(main())
