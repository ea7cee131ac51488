"""The columns in which `augment` says what each row was made from. docs/augment.md has them."""

METHOD = "augment_method"  # blank for a row that is as it was recorded
ENGINE = "augment_engine"
SOURCE_SPEAKER = "augment_source_speaker"  # whose words and room
DONOR = "augment_donor"  # whose voice
ROOM_DONORS = "augment_room_donors"
FAMILY = "augment_group"  # rows that must share a fold
COLUMNS = (METHOD, ENGINE, SOURCE_SPEAKER, DONOR, ROOM_DONORS, FAMILY)

SYNTHETIC_METHODS = ("voice", "tts")
