"""gunicorn's threaded worker, changed so that a slow client holds up nobody else."""

import logging
import socket
import struct
from concurrent.futures import Future
from typing import Any

from gunicorn import util
from gunicorn.workers.gthread import ThreadWorker

PATIENCE = 30  # seconds that a client may take to send or to read any part of a message
SMALL_BODY = 64_000  # bytes; with more left unread, gunicorn drops a connection without warning
DRAIN = 100_000_000


class PatientWorker(ThreadWorker):
    def init_process(self) -> None:
        self.log.error_log.addFilter(_is_not_a_stalled_client)
        super().init_process()

    def handle(self, conn: Any) -> Any:
        for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
            conn.sock.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", PATIENCE, 0))
        if not (keep := super().handle(conn)):
            # It waits for the client, so not in the main loop. Unless a refused upload is read
            # to its end, its sender gets a broken connection instead of the reason.
            util.close_graceful(conn.sock, timeout=10, max_drain=DRAIN)
        return keep

    def handle_request(self, request: Any, conn: Any) -> Any:
        headers = dict(request.headers)
        if "TRANSFER-ENCODING" in headers or int(headers.get("CONTENT-LENGTH", 0)) > SMALL_BODY:
            request.force_close()
        return super().handle_request(request, conn)

    def finish_request(self, conn: Any, future: Future[Any]) -> None:
        if conn.sock.fileno() < 0:
            self.nr_conns -= 1
        else:
            super().finish_request(conn, future)


def _is_not_a_stalled_client(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], BlockingIOError | TimeoutError))
