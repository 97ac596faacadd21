"""An API server that fails, hangs, or loses its answers."""

import queue
import signal
import threading
from datetime import datetime, timedelta

import pytest
from support import TIMEOUT, Namespace, Proxy, eventually, loss, python

import squire


def renew_time(namespace: Namespace) -> datetime:
    return datetime.fromisoformat(namespace.leases()[0]["spec"]["renewTime"])


def test_a_lost_answer_and_a_short_outage_do_no_harm(
    namespace: Namespace, proxy: Proxy, caplog: pytest.LogCaptureFixture
) -> None:
    faults = {"POST": ["lose", "quota race"], "PATCH": [], "DELETE": ["fail"], "GET": ["fail"]}
    proxy.fault = lambda method: faults[method] and faults[method].pop()

    with squire.lease("docs", duration=16) as held:
        granted = namespace.leases()
        assert len(granted) == 1
        faults["PATCH"] += ["fail", "lose", "fail"]
        first_expiry = renew_time(namespace) + timedelta(seconds=16)
        eventually(lambda: not faults["PATCH"] and renew_time(namespace) > first_expiry)

        assert loss(held) is None
        assert namespace.leases()[0]["status"]["grant"] == granted[0]["status"]["grant"]
        assert sum("Could not renew" in line and "503" in line for line in caplog.messages) == 1

    assert not any(faults.values())
    assert namespace.leases() == []


def test_the_warning_comes_before_the_lapse_and_a_regrant_does_not_take_it_back(
    namespace: Namespace, proxy: Proxy
) -> None:
    warnings: queue.Queue[tuple[str, int]] = queue.Queue()
    recovered = threading.Event()

    def hang(method: str) -> str:
        recovered.wait(TIMEOUT)
        return "fail"

    def on_lost(error: squire.LeaseLostError) -> None:
        warnings.put((error.reason, len(namespace.pins())))

    with squire.lease("docs", duration=20, on_lost=on_lost) as held:
        proxy.fault = hang
        assert warnings.get(timeout=TIMEOUT) == ("NotRenewed", 1)
        eventually(lambda: namespace.reason(f"readerleases/{held.name}") == "Expired")

        proxy.fault = lambda method: None
        recovered.set()
        eventually(lambda: namespace.reason(f"readerleases/{held.name}") == "Granted")

        assert loss(held) == "NotRenewed"
    assert warnings.empty()


def test_a_timeout_and_ctrl_c_leave_nothing(namespace: Namespace, proxy: Proxy) -> None:
    proxy.fault = lambda method: "lose" if method == "POST" else None
    with pytest.raises(squire.LeaseError, match="unavailable") as failure:
        squire.lease("docs", timeout=0.5)
    assert failure.value.reason == "TimedOut"
    assert namespace.leases() == []

    # Only one create gets through: a second could land after the delete.
    creates = iter(["lose"])
    proxy.fault = lambda method: next(creates, "fail") if method == "POST" else None
    with python(
        "import signal, squire\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "squire.lease('docs')"
    ) as waiting:
        eventually(namespace.leases)
        waiting.send_signal(signal.SIGINT)
        assert waiting.wait(TIMEOUT) == -signal.SIGINT
    assert namespace.leases() == []
