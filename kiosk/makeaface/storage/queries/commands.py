"""Applies the commands of `domain.store_commands` that only change rows."""

import datetime
import sqlite3
from dataclasses import replace

from makeaface.domain import store_commands as commands
from makeaface.domain.pupils import Pupil
from makeaface.domain.records import generate_id
from makeaface.domain.settings import toggle_item
from makeaface.storage.queries import goals, pupils, rounds, settings


def apply_command(
    connection: sqlite3.Connection,
    command: commands.StoreCommand,
    today: datetime.date,
    is_date_trusted: bool,
) -> None:
    """`today` and `is_date_trusted` are those of the time at which `command` was submitted."""
    match command:
        case commands.SaveAttempt(record) | commands.SaveAnswer(record):
            record = replace(record, date=today, is_date_trusted=is_date_trusted)
            rounds.insert_record(connection, record)
        case commands.AcceptAttempt():
            rounds.update_attempt_flags(connection, command, counts=True, rejected=False)
        case commands.RejectAttempt():
            rounds.update_attempt_flags(connection, command, counts=False, rejected=True)
        case commands.SetAttemptUndone():
            rounds.update_attempt_flags(connection, command, try_undone=command.is_undone)
        case commands.SetRoundUndone(round_id, is_undone):
            rounds.set_round_undone(connection, round_id, is_undone)
        case commands.MoveRound(round_id, pupil_id):
            rounds.move_round(connection, round_id, pupil_id)
        case commands.AddPupil(code):
            if code in pupils.list_free_codes(connection):
                pupils.insert_pupil(connection, Pupil(generate_id(), code))
        case commands.AwardSticker(pupil_id, round_id):
            pupils.award_sticker(connection, pupil_id, round_id)
        case commands.UpdateProfile(pupil_id, avatar, map_position):
            pupils.update_profile(connection, pupil_id, avatar, map_position)
        case commands.UpdateSettings(pupil_id, changes):
            settings.update_settings(connection, pupil_id, changes)
        case commands.UpdateSettingItem(pupil_id, field_name, item, is_included):
            old_settings = settings.load_pupil_settings(connection, pupil_id)
            items = toggle_item(old_settings, field_name, item, is_included)
            settings.update_settings(connection, pupil_id, {field_name: items})
        case commands.ResetSettings(pupil_id):
            connection.execute("UPDATE pupils SET settings = '{}' WHERE id = ?", [pupil_id])
        case commands.UpdatePreferences(changes):
            settings.update_preferences(connection, **changes)
        case commands.SetGoal(pupil_id, goal):
            goal = replace(goal, id=generate_id(), start_date=today)
            goals.insert_goal(connection, pupil_id, goal)
        case commands.RemoveGoal(pupil_id, goal_id):
            goals.remove_goal(connection, pupil_id, goal_id)
        case commands.AcceptSuggestion(pupil_id, suggestion):
            goal = replace(suggestion.next_goal, id=generate_id(), start_date=today)
            goals.apply_suggestion(connection, pupil_id, replace(suggestion, next_goal=goal))
        case commands.AcknowledgeRecovery():
            connection.execute("UPDATE kiosk SET is_recovered = false")
        case _:
            raise NotImplementedError(f"{type(command).__name__} is not a change of rows")
