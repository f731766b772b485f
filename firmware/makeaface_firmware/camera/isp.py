"""Readiness of the Raspberry Pi 5's image signal processor (ISP).

picamera2 identifies the board once, at import, by opening each /dev/videoN until it finds the ISP.
If the ISP is absent or any node cannot be opened, it assumes a Pi 4 and selects a libcamera
configuration that the Pi 5's pipeline handler rejects for the rest of the process's life.
"""

import os
from pathlib import Path

from makeaface_firmware.errors import CameraPermissionError, CameraStartingError

ROOT_DIRECTORY = Path("/")
_PI_5_SOC = b"brcm,bcm2712"
_ISP_NODE_PREFIX = "pispbe"


def check_isp() -> None:
    """Raise DeviceError if importing picamera2 now would misidentify a Pi 5."""
    compatible_path = ROOT_DIRECTORY / "sys/firmware/devicetree/base/compatible"
    if not compatible_path.exists() or _PI_5_SOC not in compatible_path.read_bytes():
        return
    node_directories = (ROOT_DIRECTORY / "sys/class/video4linux").glob("video*")
    for directory in sorted(node_directories, key=lambda path: (len(path.name), path.name)):
        device_path = ROOT_DIRECTORY / "dev" / directory.name
        if not os.access(device_path, os.R_OK | os.W_OK):  # udev sets the group after a delay.
            raise CameraPermissionError(f"Camera not allowed ({device_path}): join the group video")
        if (directory / "name").read_text().startswith(_ISP_NODE_PREFIX):
            return
    raise CameraStartingError("Camera not ready: waiting for the kernel module pisp_be")
