"""The prompt of every scene. The screen displays the same text that the voice speaks."""

from pathlib import Path
from typing import NamedTuple, assert_never

from makeaface.domain.activities.definitions import PUPIL_ACTIVITIES
from makeaface.domain.avatars import AVATARS
from makeaface.domain.records import AttemptRecord, Modality, Outcome, PromptLevel
from makeaface.domain.settings import Settings
from makeaface.domain.stories import Story
from makeaface.game.phases import (
    BaselinePhase,
    ClosingPhase,
    FramingPhase,
    IntroPhase,
    MirrorPhase,
    MovementPhase,
    QuestionPhase,
    RelaxPhase,
    ResultPhase,
    ScoringPhase,
    StepPhase,
    StoryPhase,
    WarmupPhase,
)
from makeaface.game.round import prompt_hierarchy
from makeaface.game.round_state import Round
from makeaface.game.state import (
    AvatarChoiceScene,
    ChoiceScene,
    GameState,
    PausedScene,
    RoundScene,
    StickerScene,
    SummaryScene,
)
from makeaface_models.scoring.hints import get_guided_hints
from makeaface_models.scoring.levels import is_level_passed


class VoicePrompt(NamedTuple):
    voice_prompt_key: str
    start_time: float  # Distinguishes consecutive occurrences of the same prompt.
    volume_percent: int
    recording_path: Path | None = None


def get_voice_prompt_key(scene: RoundScene) -> str:
    """Return the translation key of the current phase's prompt."""
    round_ = scene.round
    match scene.phase:
        case IntroPhase():
            return f"intro.{round_.activity.name}"
        case FramingPhase() if scene.visibility.displayed_warning:
            return f"framing.{scene.visibility.displayed_warning}"
        case FramingPhase():
            return "framing.ok" if scene.visibility.visible_seconds else "framing.looking"
        case BaselinePhase(is_retry=is_retry):
            return "resting.again" if is_retry else "resting.first"
        case StoryPhase():
            assert round_.cue.story
            return _get_story_key(round_.cue.story)
        case RelaxPhase():
            return "resting.before"
        case WarmupPhase():
            return "guide.warmup"
        case MovementPhase(hint=hint, is_complete=is_complete):
            return "guide.yes" if is_complete else f"hint.{hint}"
        case ScoringPhase(is_awaiting_release=True):
            return "hint.relax"
        case ScoringPhase():
            return _get_attempt_key(round_)
        case ResultPhase():
            return get_result_key(round_)
        case ClosingPhase(is_complete=True):
            return "result.done"
        case ClosingPhase(movement=movement):
            return f"hint.{movement[1]}" if movement else "guide.closing"
        case QuestionPhase(is_solved=True):
            return "guide.yes"
        case QuestionPhase(is_correcting=is_correcting):
            subject = "story" if round_.cue.story else round_.cue.target
            return f"{'answer' if is_correcting else 'question'}.{subject}"
        case MirrorPhase():
            return "mirror.play"
        case _:
            assert_never(scene.phase)


def get_result_key(round_: Round) -> str:
    """Return the translation key for the round's latest attempt."""
    record = round_.attempts[-1]
    story = round_.cue.story
    if not round_.activity.has_feedback:
        return "result.thanks"
    if round_.activity.time_limit_seconds and record.is_accepted:
        return "result.guessed"
    if record.is_success and story:
        return "custom_story.outcome" if story.custom_content else f"outcome.{story.id}"
    if record.is_success:
        return "result.together" if is_passed_by_guidance(round_, record) else "result.done"
    if record.score is None and record.outcome != Outcome.SKIPPED:
        return "result.unseen"
    if is_story_resolved(round_):
        return "result.together"
    if round_.is_last_attempt_motionless:
        return (
            "result.help" if prompt_hierarchy.get_retry_prompt_level(round_) else "result.watched"
        )
    return "result.tried"


def is_passed_by_guidance(round_: Round, record: AttemptRecord) -> bool:
    """Return whether `record` passed, but would not have at the pupil's own level."""
    if not record.is_success or record.is_accepted or record.score is None:
        return False
    return not is_level_passed(
        round_.settings.level, record.target, record.score, record.baseline_gain, record.scorer
    )


def is_story_resolved(round_: Round) -> bool:
    """Return whether the latest attempt resolves a story. With guided help it always does."""
    record = round_.attempts[-1]
    is_guided = record.prompt_level == PromptLevel.GUIDED and record.outcome == Outcome.SCORED
    return round_.cue.story is not None and (record.is_success or is_guided)


def is_repeatable(scene: RoundScene) -> bool:
    """Return whether the phase has a spoken instruction that may be said again."""
    round_ = scene.round
    if not round_.settings.is_sound_enabled or round_.is_timed or not round_.activity.has_feedback:
        return False
    match scene.phase:
        case StoryPhase() | ScoringPhase() | StepPhase(is_complete=False):
            return True
        case QuestionPhase(is_solved=is_solved):
            return not is_solved
    return False


def get_voice_prompt(state: GameState) -> VoicePrompt | None:
    """Return the voice prompt of the scene, or None if it is silent."""
    match state.scene:
        case RoundScene() as scene:
            return _get_round_voice_prompt(scene)
        case SummaryScene(round=round_, start_time=start_time):
            return _create_voice_prompt(round_.settings, "finished.thanks", start_time)
        case PausedScene() as scene if scene.is_closing or scene.is_ready:
            voice_prompt_key = "pause.closing" if scene.is_closing else "pause.ready"
            return _create_voice_prompt(scene.round_scene.round.settings, voice_prompt_key)
        case ChoiceScene() as scene:
            option = scene.options[scene.selected_index]
            group = "intro" if option in PUPIL_ACTIVITIES else "choice"
            return _create_voice_prompt(state.player_settings, f"{group}.{option}")
        case AvatarChoiceScene():
            return _create_voice_prompt(state.player_settings, "choice.avatars")
        case StickerScene():
            return _create_voice_prompt(state.player_settings, "choice.stickers")
    return None


def _get_round_voice_prompt(scene: RoundScene) -> VoicePrompt | None:
    round_ = scene.round
    start_time = scene.repeat_time or scene.start_time
    match scene.phase:
        case ScoringPhase() if round_.is_timed or round_.cue.modality == Modality.SILENT:
            return None
        case FramingPhase() if not scene.visibility.displayed_warning:
            return None
    voice_prompt_key = get_voice_prompt_key(scene)
    # The repetition of a question about a story is the story itself.
    is_retold = scene.repeat_time is not None and voice_prompt_key in (
        "guide.story",
        "question.story",
    )
    if (is_retold or isinstance(scene.phase, StoryPhase)) and (story := round_.cue.story):
        recording_path = story.custom_content.recording_path if story.custom_content else None
        return _create_voice_prompt(
            round_.settings, _get_story_key(story), start_time, recording_path
        )
    return _create_voice_prompt(round_.settings, voice_prompt_key, start_time)


def _create_voice_prompt(
    settings: Settings,
    voice_prompt_key: str,
    start_time: float = 0,
    recording_path: Path | None = None,
) -> VoicePrompt | None:
    if not settings.is_sound_enabled:
        return None
    return VoicePrompt(voice_prompt_key, start_time, settings.volume_percent, recording_path)


def _get_story_key(story: Story) -> str:
    return "custom_story.look" if story.custom_content else f"story.{story.id}"


def _get_attempt_key(round_: Round) -> str:
    cue = round_.cue
    match round_.prompt_level:
        case PromptLevel.INDEPENDENT if cue.story:
            return "guide.story"
        case PromptLevel.INDEPENDENT | PromptLevel.SYMBOL:
            return f"ask.{cue.target}"
        case PromptLevel.GUIDED if prompt_hierarchy.needs_warmup(round_):
            return "hint.relax"
        case PromptLevel.GUIDED if len(get_guided_hints(cue.target)) > 1:
            return "guide.together"
    return f"{AVATARS[cue.avatar or round_.companion_avatar].voice}.{cue.target}"
