"""For commands that have something to undo when they are stopped."""

import signal


def stop_as_on_ctrl_c() -> None:
    """SIGTERM and SIGHUP raise KeyboardInterrupt from now on. Under nohup, SIGHUP stays ignored."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
