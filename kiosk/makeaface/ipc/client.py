"""Requests from a command to the daemon that uses a data directory."""

import json
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from makeaface.ipc.protocol import (
    IpcError,
    LeaseResource,
    Message,
    RequestError,
    Response,
    encode_message,
    open_socket_address,
)
from makeaface.paths import get_socket_path

_RESPONSE_TIMEOUT_SECONDS = 5.0
_LEASE_TIMEOUT_SECONDS = 900.0  # Longer than an assessment, the longest round.


def send_request(data_directory: Path, request_type: str, **parameters: object) -> Response | None:
    """Send a request and return its response, or None if no daemon is running.

    docs/architecture.md lists the request types and their parameters.

    Raises:
        IpcError: If the socket is inaccessible, or the request times out or is rejected.
    """
    with _connect_to_daemon(data_directory) as connection:
        if connection is None:
            return None
        message = {"request": request_type, **parameters}
        return _send_message(connection, message, _RESPONSE_TIMEOUT_SECONDS)


@contextmanager
def acquire_lease(data_directory: Path, resource: LeaseResource) -> Iterator[bool]:
    """Wait until the daemon has finished its round and closed `resource`, for this block.

    Yields whether a daemon is running. The lease ends when the connection closes, so it also
    ends if this process is killed.

    Raises:
        IpcError: As `send_request` does, and if another command holds a lease.
    """
    with _connect_to_daemon(data_directory) as connection:
        if connection:
            status = _send_message(connection, {"request": "status"}, _RESPONSE_TIMEOUT_SECONDS)
            if status["in_round"]:
                print("Waiting for the round to end...", file=sys.stderr)
            message = {"request": "lease", "resource": resource}
            _send_message(connection, message, _LEASE_TIMEOUT_SECONDS)
        yield connection is not None


@contextmanager
def _connect_to_daemon(data_directory: Path) -> Iterator[socket.socket | None]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_RESPONSE_TIMEOUT_SECONDS)
        is_connected = True
        try:
            with open_socket_address(get_socket_path(data_directory)) as address:
                connection.connect(address)
        except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
            is_connected = False
        except PermissionError as error:
            raise IpcError(
                f"permission denied on the kiosk's socket for {data_directory}: use sudo"
            ) from error
        yield connection if is_connected else None


def _send_message(connection: socket.socket, message: Message, timeout_seconds: float) -> Response:
    connection.settimeout(timeout_seconds)
    try:
        connection.sendall(encode_message(message))
        with connection.makefile("rb") as reader:
            response: Response = json.loads(reader.readline())
    except (OSError, ValueError) as error:
        raise IpcError(
            f"the kiosk did not respond to the {message['request']} request: "
            "run sudo systemctl restart makeaface"
        ) from error
    if "error" in response:
        raise RequestError(response["error"])
    return response
