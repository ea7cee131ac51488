"""The columns in which `augment` says what each row was made from. docs/augment.md has them."""

METHOD = "augment_method"  # blank for a row that is as it was recorded
ENGINE = "augment_engine"
SOURCE_SPEAKER = "augment_source_speaker"  # whose words and room
DONOR = "augment_donor"  # whose voice
ROOM_DONORS = "augment_room_donors"
LEARNT_BY = "augment_learnt_by"  # "tts", if its language model may have read this row's words
FAMILY = "augment_group"  # rows that must share a fold
COLUMNS = (METHOD, ENGINE, SOURCE_SPEAKER, DONOR, ROOM_DONORS, LEARNT_BY, FAMILY)

SYNTHETIC_METHODS = ("voice", "tts")
