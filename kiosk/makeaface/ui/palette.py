"""Colors. Text is dark on a pastel or white on a saturated color; there is no warning red."""

from makeaface_models.expressions import Expression

BACKGROUND = "#fff6e6"
TEXT = "#2b2d52"
SECONDARY_TEXT = "#55577a"
BORDER = "#e6d5b6"
WHITE = "#ffffff"
SAND = "#f6e7cb"
GOLD = "#ffc533"
AMBER = "#b86e00"

TEAL = "#0b756d"
BLUE = "#2c5fc4"
PURPLE = "#7447b8"
ORANGE = "#b04e0c"

SKY = "#d3eafb"
MINT = "#d2f0df"
LILAC = "#e6dcf8"
PEACH = "#ffdfcb"
BUTTER = "#ffefb3"

ACTIVITY_COLORS = (ORANGE, PURPLE, TEAL, BLUE, AMBER, TEXT)  # In the order of the activities.
AVATAR_BACKGROUNDS = {"mia": MINT, "leo": BUTTER, "zara": LILAC, "kai": SKY}
EXPRESSION_BACKGROUNDS = {
    Expression.NEUTRAL: MINT,
    Expression.HAPPY: BUTTER,
    Expression.SAD: SKY,
    Expression.ANGRY: PEACH,
    Expression.SURPRISED: LILAC,
    Expression.SCARED: LILAC,
    Expression.DISGUSTED: MINT,
}

# The plain theme replaces the warm and pastel colors with grays.
PLAIN_COLORS = {
    BACKGROUND: "#f0f2f5",
    SAND: "#dde2e9",
    BORDER: "#cdd4de",
    **dict.fromkeys((SKY, MINT, LILAC, PEACH, BUTTER), "#e5ebf2"),
}
