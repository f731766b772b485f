"""Measure the time from a press of OK to the finished picture of each staff menu page.

    python -m benchmarks.menu [ATTEMPT_COUNT [WIDTH HEIGHT]]

The real controller runs on a store of thirty pupils (default: a million attempts, 1280x720). The
first pupil has the maximum number of goals and two assessments. Times are CPU time and include
the queries. The first opening of a page has cold image and text caches.
"""

import datetime
import math
import statistics
import sys
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from makeaface.domain.goals import MAX_OPEN_GOAL_COUNT, Goal
from makeaface.game.events import ButtonPressed, ButtonReleased
from makeaface.game.menu.drive_job_pages import DriveJobPage
from makeaface.game.menu.navigation import get_entries, open_menu
from makeaface.game.menu.progress_pages import PupilFiguresPage
from makeaface.game.staff_access import StaffAccess
from makeaface.game.state import IdleScene, MenuScene, Scene
from makeaface.storage import Store
from makeaface.storage.database.connection import transaction
from makeaface.storage.queries.goals import insert_goal
from makeaface.storage.queries.pupils import list_active_pupils
from makeaface_firmware.controls import Button
from makeaface_models.expressions import EXPRESSIONS
from tests.support.daemon import START_DATE, DaemonHarness, FaultyDisplay
from tests.support.storage import fill_store

TARGET_MILLISECONDS = 50
REPEAT_COUNT = 5
TODAY = START_DATE + datetime.timedelta(175)  # The first assessment is about to expire.


def create_store(data_directory: Path, attempt_count: int) -> None:
    fill_store(data_directory, attempt_count)
    with Store(data_directory).open_writer() as session, transaction(session.connection):
        connection = session.connection
        pupil_id = list_active_pupils(connection)[0].id
        for target in EXPRESSIONS[:MAX_OPEN_GOAL_COUNT]:
            insert_goal(connection, pupil_id, Goal(target, id=target, start_date=START_DATE))
        for aggregate in ("min", "max"):
            connection.execute(
                f"""UPDATE rounds SET activity = 'assessment'
                WHERE number = (SELECT {aggregate}(number) FROM rounds WHERE pupil = ?)""",
                [pupil_id],
            )


def show_scene(kiosk: Any, scene: Scene) -> None:
    controller = kiosk.controller
    controller.state = replace(kiosk.state, scene=scene, staff_access=StaffAccess(math.inf))
    controller.run_once(0)


def measure_opening(kiosk: Any, parent: MenuScene) -> float:
    """Return the milliseconds from OK on `parent` until the next page is drawn with its data."""
    show_scene(kiosk, parent)
    start_time = time.process_time()
    kiosk.controller.send_event(ButtonPressed(Button.OK))
    kiosk.controller.send_event(ButtonReleased(Button.OK))
    kiosk.controller.run_once(0)
    while is_loading(kiosk.state.scene):
        assert not kiosk.state.faults
        kiosk.controller.run_once(0)
    kiosk.controller.run_once(0)  # Draws the snapshot that follows a write.
    return (time.process_time() - start_time) * 1000


def is_loading(scene: Scene) -> bool:
    return isinstance(scene, PupilFiguresPage) and scene.progress is None


def measure_pages(kiosk: Any) -> Iterator[tuple[str, list[float]]]:
    """Yield the name and opening times of each page type, except those that wait for a drive."""
    main_times = []
    for _ in range(REPEAT_COUNT):
        show_scene(kiosk, IdleScene())
        start_time = time.process_time()
        show_scene(kiosk, open_menu(kiosk.state, kiosk.now).scene)
        main_times.append((time.process_time() - start_time) * 1000)
    yield "MainPage", main_times
    queue = deque([kiosk.state.scene])
    visited_types = {type(kiosk.state.scene), DriveJobPage}
    while queue:
        page = queue.popleft()
        for index, entry in enumerate(get_entries(kiosk.state, page)):
            page_type = type(entry.next_scene)
            if issubclass(page_type, MenuScene) and page_type not in visited_types:
                visited_types.add(page_type)
                parent = replace(page, selected_index=index)
                times = [measure_opening(kiosk, parent) for _ in range(REPEAT_COUNT)]
                if entry.requires_staff_code:  # The times are those of the page that asks for it.
                    show_scene(kiosk, entry.next_scene)
                assert type(kiosk.state.scene) is page_type and not is_loading(kiosk.state.scene)
                queue.append(kiosk.state.scene)
                yield page_type.__name__, times


def main() -> int:
    attempt_count, *size = [int(argument) for argument in sys.argv[1:]] or [1_000_000]
    width, height = size or (1280, 720)
    with TemporaryDirectory() as directory:
        create_store(Path(directory), attempt_count)
        kiosk = DaemonHarness(Path(directory))
        kiosk.start_date = TODAY
        kiosk.display = FaultyDisplay("fake", (width, height))
        rows = list(measure_pages(kiosk.start().run_for(1)))
        kiosk.stop()
    print(f"{attempt_count:,} tries, {width}x{height}, milliseconds")
    print(f"{'page':<24} {'first':>7} {'median':>7}")
    for name, times in sorted(rows, key=lambda row: -row[1][0]):
        print(f"{name:<24} {times[0]:>7.1f} {statistics.median(times):>7.1f}")
    slowest = max(max(times) for _, times in rows)
    print(f"Slowest of {len(rows)} pages: {slowest:.1f} (target: {TARGET_MILLISECONDS})")
    return int(slowest > TARGET_MILLISECONDS)


if __name__ == "__main__":
    sys.exit(main())
